"""`export`: a run's sentences, tokens, phrases, parses, contexts or quarantine as text for other tools."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import compress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.api.open import open as open_corpus
from wordkiln.arrays import Ints
from wordkiln.errors import SettingsError
from wordkiln.formats.counts import Vocabulary, read_pair_vocabularies
from wordkiln.formats.layout import field_columns
from wordkiln.formats.outputs import FolderKind, open_output, output_folder
from wordkiln.pipeline.corpus.pairs import selected_pairs
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.inputs.formats.conllu import document_comments, format_conllu
from wordkiln.workers.graph.products import contexts_name
from wordkiln.workers.state.ledger import Ledger
from wordkiln.workers.state.reading import parsed_so_far

_CONTEXTS = "contexts"
_LEFT_OUT = ("quarantine", "dropped")
_WORD2VECF_FILES = FolderKind(_CONTEXTS, ("dep.contexts", "wv", "cv"))


def export(
    run: str | Path | Corpus,
    what: str,
    out: str | Path,
    *,
    where: str | Sequence[str] | None = None,
    recipe: str | None = None,
    force: bool = False,
) -> Path:
    """Write a run's text, parses or contexts, or what it had to leave out.

    Args:
        run: The run folder.
        what: "sentences", "tokens", "phrases", "conllu", "contexts", "quarantine" or "dropped".
        out: A file, compressed if its name says so, or "-" for standard output. For contexts, a folder.
        where: Conditions that the documents must meet, such as "year>=1945".
        recipe: Which of the run's recipes the contexts are from. By default, its first.
        force: Replace files that are there. A run's own files and its inputs are never replaced.

    Returns:
        The path written.

    Example:
        >>> wordkiln.export("runs/first", "conllu", "parses.conllu.gz")
    """
    if what not in (*_TEXTS, _CONTEXTS):
        raise SettingsError(f"Cannot export {what!r}. Choose from {', '.join(_TEXTS)}, {_CONTEXTS}.")
    if recipe and what != _CONTEXTS:
        raise SettingsError(f"--recipe chooses among contexts, and has no effect on {what}. Leave it out.")
    corpus, path = open_corpus(run, where=where), Path(out).expanduser()
    if corpus.conditions and what in _LEFT_OUT:
        raise SettingsError(
            f"--where selects documents, and {what} lists what the whole run left out. Omit it."
        )
    if what == _CONTEXTS:
        with output_folder(path, _WORD2VECF_FILES, force=force, inputs=corpus.input_files) as draft:
            for name, texts in zip(_WORD2VECF_FILES.files, _contexts(corpus, recipe), strict=True):
                with (draft / name).open("wb") as file:
                    file.writelines(map(str.encode, texts))
    else:
        with open_output(path, force=force, inputs=corpus.input_files) as stream:
            for text in _TEXTS[what](corpus):
                stream.write(text.encode())
    return path


def _sentences(corpus: Corpus) -> Iterator[str]:
    return (_lines(compress(shard.texts(), is_kept)) for shard, _, is_kept in corpus.selected_shards())


def _tokens(corpus: Corpus) -> Iterator[str]:
    """Word forms, even where the run's models train on lemmas."""
    reader = corpus.word_reader(lemmas=False)
    normalize = reader.settings.rule.normalize
    for shard, _, is_kept in corpus.selected_shards():
        tokens = reader.tokens(shard.name).only(is_kept)
        words = pa.array(map(normalize, tokens.forms.table), pa.string()).take(tokens.forms.ids)
        yield _lines(pc.binary_join(pa.ListArray.from_arrays(tokens.starts, words), " ").to_pylist())


def _phrases(corpus: Corpus) -> Iterator[str]:
    """Each as the models have it, with the number of times that it is one word, most frequent first."""
    if corpus.settings.phrases is None:
        raise SettingsError(
            f"{corpus.folder.root}: has no phrases. Give its `wordkiln run` again with --phrases auto."
        )
    reader = corpus.word_reader()
    counts: Counter[str] = Counter()
    for shard, _, is_kept in corpus.selected_shards(parsed=corpus.settings.lemmas, corrected=False):
        counts.update(reader.phrase_counts(shard.name, is_kept))
    yield _lines(
        [f"{word}\t{counts[word]}" for word in sorted(counts, key=lambda word: (-counts[word], word))]
    )


def _conllu(corpus: Corpus) -> Iterator[str]:
    documents, headings = corpus.documents, field_columns(list(corpus.documents.fields))
    # The last one that was opened. A document may go on in the next shard.
    opened: int | None = None
    for shard, first, is_kept in corpus.selected_shards(parsed=True, corrected=False):
        trees, comments = shard.trees().keeping(is_kept), {}
        numbers = np.flatnonzero(trees.tokens.lengths)
        for number, document in zip(
            numbers.tolist(), documents.of_sentences(first + numbers).tolist(), strict=True
        ):
            if document == opened:
                continue
            values = [column[document].as_py() for column in documents.written.values()]
            # Text that has no ids needs no `# newdoc`, unless to end a document that has one.
            if opened is not None or documents.ids[document] or any(values):
                fields = dict(zip(headings, values, strict=True))
                comments[number], opened = document_comments(documents.ids[document], fields), document
        yield "".join(format_conllu(trees, shard.texts(), first + 1, comments))


def _dropped(corpus: Corpus) -> Iterator[str]:
    paths = (corpus.folder.dropped(job.name) for job in corpus.require("split").jobs)
    return (path.read_text(encoding="utf-8") for path in paths if path.exists())


def _quarantine(corpus: Corpus) -> Iterator[str]:
    """From the ledger, which has it while the run is still being parsed."""
    with Ledger.open(corpus.folder.ledger) as ledger:
        _, quarantine = parsed_so_far(corpus.manifest, ledger)
    return (json.dumps(asdict(entry), ensure_ascii=False) + "\n" for entry in quarantine)


def _contexts(corpus: Corpus, recipe: str | None) -> list[Iterable[str]]:
    """The pairs, and the counts of their words and of their contexts."""
    record = corpus.require(contexts_name(corpus.settings, recipe))
    counts = corpus.folder.counts(record.name)
    words, contexts = read_pair_vocabularies(counts)
    word_names, context_names = pa.array(words.names, pa.string()), pa.array(contexts.names, pa.string())

    def pair_lines(pairs: Ints) -> str:
        lines = pc.binary_join_element_wise(
            word_names.take(pairs[:, 0]), context_names.take(pairs[:, 1]), " "
        )
        return _lines(lines.to_pylist())

    if not corpus.conditions:
        return [map(pair_lines, map(np.load, counts.id_files())), _count_lines(words), _count_lines(contexts)]
    # The selection's own counts, which are complete once the pairs have been written.
    words, contexts = (Vocabulary(each.names, np.zeros_like(each.counts)) for each in (words, contexts))

    def counted(pairs: Ints) -> Ints:
        np.add.at(words.counts, pairs[:, 0], 1)
        np.add.at(contexts.counts, pairs[:, 1], 1)
        return pairs

    lines = (pair_lines(counted(pairs)) for pairs in selected_pairs(corpus, record.name))
    return [lines, _count_lines(words), _count_lines(contexts)]


def _count_lines(vocabulary: Vocabulary) -> Iterator[str]:
    order = np.argsort(-vocabulary.counts, kind="stable")
    yield from (f"{vocabulary.names[at]} {vocabulary.counts[at]}\n" for at in order if vocabulary.counts[at])


def _lines(lines: Iterable[str]) -> str:
    return "\n".join([*lines, ""])


_TEXTS: dict[str, Callable[[Corpus], Iterator[str]]] = {
    "sentences": _sentences,
    "tokens": _tokens,
    "phrases": _phrases,
    "conllu": _conllu,
    "quarantine": _quarantine,
    "dropped": _dropped,
}

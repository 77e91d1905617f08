"""`export`: a run's sentences, tokens, phrases, parses, contexts or quarantine as text for other tools."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wordkiln.api.export_conllu import conllu_texts
from wordkiln.errors import SettingsError
from wordkiln.formats import shards
from wordkiln.formats.counts import Vocabulary, read_pair_vocabularies
from wordkiln.formats.outputs import FolderKind, open_output, output_folder
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.words import WordReader
from wordkiln.workers.graph.products import contexts_name
from wordkiln.workers.state.catalog import Catalog
from wordkiln.workers.state.ledger import Ledger
from wordkiln.workers.state.reading import open_catalog, parsed_so_far

_CONTEXTS = "contexts"
_WORD2VECF_FILES = FolderKind(_CONTEXTS, ("dep.contexts", "wv", "cv"))


def export(
    run: str | Path, what: str, out: str | Path, *, recipe: str | None = None, force: bool = False
) -> Path:
    """Write a run's text, parses or contexts, or what it had to leave out.

    Args:
        run: The run folder.
        what: "sentences", "tokens", "phrases", "conllu", "contexts", "quarantine" or "dropped".
        out: A file, compressed if its name says so, or "-" for standard output. For contexts, a folder.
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
    catalog, path = open_catalog(run), Path(out).expanduser()
    inputs = [file.path for file in catalog.manifest.files]
    if what == _CONTEXTS:
        with output_folder(path, _WORD2VECF_FILES, force=force, inputs=inputs) as draft:
            for name, texts in zip(_WORD2VECF_FILES.files, _contexts(catalog, recipe), strict=True):
                with (draft / name).open("wb") as file:
                    file.writelines(map(str.encode, texts))
    else:
        with open_output(path, force=force, inputs=inputs) as stream:
            for text in _TEXTS[what](catalog):
                stream.write(text.encode())
    return path


def _shards(catalog: Catalog, product: str) -> list[str]:
    return [job.name for job in catalog.require(product).jobs]


def _sentences(catalog: Catalog) -> Iterator[str]:
    for shard in _shards(catalog, catalog.manifest.text_stage):
        yield _lines(shards.read_sentences(catalog.folder.sentences(shard)))


def _tokens(catalog: Catalog) -> Iterator[str]:
    """Word forms, even where the run's models train on lemmas."""
    reader = _word_reader(catalog, lemmas=False)
    normalize = reader.settings.rule.normalize
    for shard in _shards(catalog, catalog.manifest.text_stage):
        tokens = reader.tokens(shard)
        words = pa.array(map(normalize, tokens.forms.table), pa.string()).take(tokens.forms.ids)
        yield _lines(pc.binary_join(pa.ListArray.from_arrays(tokens.starts, words), " ").to_pylist())


def _phrases(catalog: Catalog) -> Iterator[str]:
    """Each as the models have it, with the number of times that it is one word, most frequent first."""
    manifest, settings = catalog.manifest, catalog.manifest.settings
    if settings.phrases is None:
        raise SettingsError(
            f"{catalog.folder.root}: has no phrases. Give its `wordkiln run` again with --phrases auto."
        )
    reader = _word_reader(catalog, settings.lemmas)
    counts: Counter[str] = Counter()
    for shard in _shards(catalog, manifest.parsing_stage if settings.lemmas else manifest.text_stage):
        counts.update(reader.phrase_counts(shard))
    yield _lines(
        [f"{word}\t{counts[word]}" for word in sorted(counts, key=lambda word: (-counts[word], word))]
    )


def _word_reader(catalog: Catalog, lemmas: bool) -> WordReader:
    for name in ("phrases", "casing"):
        if name in catalog.products:
            catalog.require(name)
    settings = WordSettings.of(catalog.products["vocabulary"].settings)
    return WordReader(catalog.folder, replace(settings, lemmas=lemmas))


def _dropped(catalog: Catalog) -> Iterator[str]:
    paths = map(catalog.folder.dropped, _shards(catalog, "split"))
    return (path.read_text(encoding="utf-8") for path in paths if path.exists())


def _quarantine(catalog: Catalog) -> Iterator[str]:
    with Ledger.open(catalog.folder.ledger) as ledger:
        _, quarantine = parsed_so_far(catalog.manifest, ledger)
    return (json.dumps(asdict(entry), ensure_ascii=False) + "\n" for entry in quarantine)


def _contexts(catalog: Catalog, recipe: str | None) -> list[Iterable[str]]:
    """The pairs, and the counts of their words and of their contexts."""
    record = catalog.require(contexts_name(catalog.manifest.settings, recipe))
    counts = catalog.folder.counts(record.name)
    words, contexts = read_pair_vocabularies(counts)
    word_names, context_names = pa.array(words.names, pa.string()), pa.array(contexts.names, pa.string())

    def pair_lines(path: Path) -> str:
        pairs = np.load(path)
        lines = pc.binary_join_element_wise(
            word_names.take(pairs[:, 0]), context_names.take(pairs[:, 1]), " "
        )
        return _lines(lines.to_pylist())

    return [map(pair_lines, counts.id_files()), _count_lines(words), _count_lines(contexts)]


def _count_lines(vocabulary: Vocabulary) -> Iterator[str]:
    order = np.argsort(-vocabulary.counts, kind="stable")
    return (f"{vocabulary.names[at]} {vocabulary.counts[at]}\n" for at in order if vocabulary.counts[at])


def _lines(lines: list[str]) -> str:
    return "\n".join([*lines, ""])


_TEXTS: dict[str, Callable[[Catalog], Iterator[str]]] = {
    "sentences": _sentences,
    "tokens": _tokens,
    "phrases": _phrases,
    "conllu": conllu_texts,
    "quarantine": _quarantine,
    "dropped": _dropped,
}

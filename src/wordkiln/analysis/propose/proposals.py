"""From a run's parses and vectors to the words that WordNet lacks, each with its likely place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pydantic import TypeAdapter

from wordkiln.analysis.propose import frequencies
from wordkiln.analysis.propose.examples import examples_of
from wordkiln.analysis.propose.known import KnownWords
from wordkiln.analysis.propose.selection import Missing, Selector
from wordkiln.analysis.runner import RunnerFactory, Task
from wordkiln.analysis.terms.finder import Term, find_terms, phrases_of
from wordkiln.arrays import Flags
from wordkiln.compute.sources import source_hash
from wordkiln.errors import RunFolderError
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.atomic import write_text
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.models.relations.fit_cache import cached, fit_key
from wordkiln.models.relations.placement import fit_placer
from wordkiln.models.relations.ranker.evidence import require_unrefined
from wordkiln.models.relations.ranker.synsets.features import Headword
from wordkiln.models.vectors import Vectors
from wordkiln.models.wordnet.hiding import Hider
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.models.wordnet.synsets import Synset, Wordnet
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.pipeline.corpus.words import WordReader

HYPERNYMS = 5
# The default least count is this, or one in so many words if that is more.
_FEWEST, _WORDS_PER_OCCURRENCE = 5, 2_000_000
_FREQUENCIES, _PHRASES, _SAVED = "frequencies.parquet", "phrases.parquet", "proposals.json"


class Suggestion(NamedTuple):
    synset: Synset
    # That it is right. A respelling's synsets are looked up, and have none.
    probability: float | None


@dataclass(frozen=True)
class Proposal:
    """A word or term that WordNet lacks.

    Attributes:
        word: Its lemma, in lower case.
        part_of_speech: `n`, `v`, `a` or `r`.
        count: Its occurrences in that part of speech, in all its forms.
        respelling_of: WordNet's spelling, if it has the word in another.
        hypernyms: Its likeliest direct hypernyms, best first. Adjectives and adverbs have none.
        synset: The likeliest synset to have it as a word.
        examples: Sentences of the corpus.
    """

    word: str
    part_of_speech: str
    count: int
    respelling_of: str | None
    hypernyms: list[Suggestion]
    synset: Suggestion | None
    examples: list[str]

    @property
    def kind(self) -> str:
        """`word`, `term` or `respelling`."""
        if self.respelling_of:
            return "respelling"
        return "term" if " " in self.word else "word"

    @property
    def confidence(self) -> float | None:
        """The first hypernym's probability or, if there is none, the synset's. None for a respelling."""
        if self.respelling_of:
            return None
        first = self.hypernyms[0] if self.hypernyms else self.synset
        return first.probability if first else 0.0


_PROPOSALS = TypeAdapter(list[Proposal])


def find_proposals(
    corpus: Corpus,
    running: RunnerFactory,
    vectors: Vectors,
    min_count: int | None = None,
    hidden: Sequence[str] = (),
) -> list[Proposal]:
    """The most frequent first. The `hidden` words are first taken out of WordNet, for a test."""
    # Before the long work.
    require_unrefined(vectors)
    return cached(
        fit_key(vectors, [__name__], _text_key(corpus), corpus.settings.lang, min_count, list(hidden)),
        lambda: _find(corpus, running, vectors, min_count, hidden),
        save=_save,
        load=lambda folder: _PROPOSALS.validate_json((folder / _SAVED).read_bytes()),
    )


def _text_key(corpus: Corpus) -> str:
    return corpus.digest(parsed=True) + corpus.selection_digest


def _save(proposals: list[Proposal], folder: Path) -> None:
    write_text(folder / _SAVED, _PROPOSALS.dump_json(proposals).decode())


def _find(
    corpus: Corpus, running: RunnerFactory, vectors: Vectors, min_count: int | None, hidden: Sequence[str]
) -> list[Proposal]:
    wordnet = load_wordnet(corpus.settings.lang)
    if hidden:
        wordnet = Hider(wordnet).without(hidden).compacted()
    terms = find_terms(corpus, running, min_count=min_count)
    table = frequency_table(corpus, running, wordnet, terms.values())
    corpus_words = frequencies.count_words(table)
    min_count = min_count or default_min_count(corpus_words)
    known = KnownWords(wordnet)
    usages = frequencies.usages_in(table, min_count)
    missing = Selector(known, usages, terms).missing(min_count)

    new = [each.usage for each in missing if not each.respelling_of]
    typical = [each.lemma for each in usages if each.count >= min_count and 2 * each.lower_case >= each.count]
    placer = fit_placer(vectors, corpus.settings.lang, typical=typical, hidden=hidden)
    placements = iter(placer.place([Headword(each.lemma, each.part_of_speech) for each in new], HYPERNYMS))
    examples = examples_of([each.usage for each in missing], corpus.texts)
    above = wordnet.matrix("hypernym")

    def proposal(found: Missing, sentences: list[str]) -> Proposal:
        usage = found.usage
        if found.respelling_of:
            own = known.synsets(found.respelling_of, usage.part_of_speech)[0]
            numbers = above.indices[above.indptr[own] : above.indptr[own + 1]][:HYPERNYMS]
            hypernyms = [Suggestion(wordnet.synset(number), None) for number in numbers]
            synset: Suggestion | None = Suggestion(wordnet.synset(own), None)
        else:
            placement = next(placements)
            hypernyms = [Suggestion(*guess) for guess in placement.hypernyms]
            synset = Suggestion(*placement.synset) if placement.synset else None
        return Proposal(
            word=usage.lemma,
            part_of_speech=usage.part_of_speech,
            count=usage.count,
            respelling_of=found.respelling_of,
            # A wordnet other than English has no entry for a synset that nobody has translated.
            hypernyms=[each for each in hypernyms if each.synset.lemmas],
            synset=synset,
            examples=sentences,
        )

    return list(map(proposal, missing, examples))


def default_min_count(corpus_words: int) -> int:
    return max(_FEWEST, corpus_words // _WORDS_PER_OCCURRENCE)


def frequency_table(
    corpus: Corpus, running: RunnerFactory, wordnet: Wordnet, terms: Iterable[Term] = ()
) -> pa.Table:
    """Counted once, and then read from the cache."""
    lang = corpus.settings.lang
    phrases = phrases_of(term for term in terms if not term.is_name)
    key = fingerprint(
        _text_key(corpus), lang, wordnet.words, phrases.to_pydict(), source_hash(frequencies.__name__)
    )

    def count() -> pa.Table:
        with running(key) as runner:
            known = runner.root / "known.parquet"
            write_table(known, pa.table({"word": wordnet.words}))
            write_table(known.with_name(_PHRASES), phrases)
            shards, firsts, flags = zip(*corpus.selected_shards(parsed=True), strict=True)
            tasks: dict[str, Task] = {
                f"words-{shard.name}.parquet": partial(_count, lang, known, shard, is_selected)
                for shard, is_selected in zip(shards, flags, strict=True)
            }
            tables = map(read_table, runner.make("words", tasks))
            table = frequencies.merge_counts(zip(firsts, tables, strict=True))
        if table is None:
            raise RunFolderError(
                f"{corpus.folder.root}: its parses have no lemmas or no tags, and `propose` needs both.\n"
                "Make a new run with a parser that gives them, or from a treebank that has them."
            )
        return table

    return cached(
        key,
        count,
        save=lambda table, folder: write_table(folder / _FREQUENCIES, table),
        load=lambda folder: read_table(folder / _FREQUENCIES),
    )


def _count(lang: str, known: Path, shard: Shard, is_selected: Flags, path: Path) -> None:
    # With each hyphenated word as one token.
    settings = WordSettings(lang=lang, lemmas=True, clean="careful")
    trees = WordReader(shard.run, settings, shard.corrections).trees(shard.name)
    words = set(read_table(known)["word"].to_pylist())
    phrases = read_table(known.with_name(_PHRASES))
    write_table(path, frequencies.count_shard(trees.keeping(is_selected), words, phrases))

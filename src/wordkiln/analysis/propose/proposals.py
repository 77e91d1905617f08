"""From a run's parses and vectors to the words that WordNet lacks, each with its likely place."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pyarrow as pa
from pydantic import TypeAdapter

from wordkiln.analysis.propose import frequencies
from wordkiln.analysis.propose.examples import examples_of
from wordkiln.analysis.propose.frequencies import Usage
from wordkiln.analysis.propose.known import KnownWords
from wordkiln.analysis.propose.occurrences import AFTER, BEFORE
from wordkiln.analysis.propose.results import HYPERNYMS, Proposal, Proposals, Suggestion
from wordkiln.analysis.propose.selection import Selector
from wordkiln.analysis.propose.worth import new_senses, new_words, sheet_order
from wordkiln.analysis.runner import RunnerFactory, Task
from wordkiln.analysis.terms.finder import Term, find_terms, phrases_of
from wordkiln.analysis.word_usage import read_word_usage
from wordkiln.arrays import Flags
from wordkiln.compute.sources import source_hash
from wordkiln.errors import RunFolderError
from wordkiln.formats.array_files import read_table, write_table
from wordkiln.formats.atomic import write_text
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.models.encoder import Encoder
from wordkiln.models.relations.fit_cache import cached, fit_key
from wordkiln.models.relations.pair_files import as_word
from wordkiln.models.relations.placement.checks import Check
from wordkiln.models.relations.placement.placer import Placement, Placer, fit_placer
from wordkiln.models.relations.ranker.evidence import require_unrefined
from wordkiln.models.relations.ranker.synsets.features import Headword
from wordkiln.models.vectors import Vectors
from wordkiln.models.wordnet.hiding import Hider
from wordkiln.models.wordnet.lexicon import load_wordnet
from wordkiln.models.wordnet.synsets import Wordnet
from wordkiln.normalization import WordSettings
from wordkiln.pipeline.corpus.examples import quotation
from wordkiln.pipeline.corpus.reader import Corpus
from wordkiln.pipeline.corpus.shard import Shard
from wordkiln.pipeline.corpus.words import WordReader

# The default least count is this, or one in so many words if that is more.
_FEWEST, _WORDS_PER_OCCURRENCE = 5, 2_000_000
_FREQUENCIES, _PHRASES, _SAVED = "frequencies.parquet", "phrases.parquet", "proposals.json"
_PROPOSALS = TypeAdapter(tuple[list[Proposal], list[Check]])
# An encoder is given this much of a sentence, in characters.
_CONTEXT = 130


@dataclass(frozen=True)
class Request:
    min_count: int | None = None
    against: Corpus | None = None
    # Whether to look for new senses of the words that WordNet has, in place of new words.
    new_senses: bool = False
    teacher: Encoder | None = None
    # Words that are first taken out of WordNet, for a test.
    hidden: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[object, ...]:
        reference = self.against.digest() if self.against else None
        teacher = self.teacher.files.revision if self.teacher else None
        return self.min_count, reference, self.new_senses, teacher, self.hidden


def find_proposals(corpus: Corpus, running: RunnerFactory, vectors: Vectors, request: Request) -> Proposals:
    """Those that most deserve an entry come first."""
    # Before the long work.
    require_unrefined(vectors)
    return cached(
        fit_key(vectors, [__name__], _text_key(corpus), corpus.settings.lang, request.key),
        lambda: _find(corpus, running, vectors, request),
        save=_save,
        load=lambda folder: Proposals(*_PROPOSALS.validate_json((folder / _SAVED).read_bytes())),
    )


def _text_key(corpus: Corpus) -> str:
    return corpus.digest(parsed=True) + corpus.selection_digest


def _save(proposals: Proposals, folder: Path) -> None:
    write_text(folder / _SAVED, _PROPOSALS.dump_json((list(proposals), proposals.checks)).decode())


def _find(corpus: Corpus, running: RunnerFactory, vectors: Vectors, request: Request) -> Proposals:
    wordnet = load_wordnet(corpus.settings.lang)
    if request.hidden:
        wordnet = Hider(wordnet).without(request.hidden).compacted()
    terms = find_terms(corpus, running, request.against, request.min_count)
    table = frequency_table(corpus, running, wordnet, terms.values())
    corpus_words = frequencies.count_words(table)
    min_count = request.min_count or default_min_count(corpus_words)
    known = KnownWords(wordnet)
    usages = frequencies.usages_in(table, min_count)
    selector = Selector(known, usages, terms)
    placer = _fit_placer(corpus, vectors, [each for each in usages if each.count >= min_count], request)

    if request.new_senses:
        entries = new_senses(selector.listed(min_count), placer.shortlister.estimate, corpus_words)
    else:
        entries = new_words(selector.missing(min_count), corpus_words)
    examples = examples_of([each.usage for each in entries], corpus.texts)
    new = [at for at, each in enumerate(entries) if not each.respelling_of]
    headwords = [_headword(entries[at].usage, examples[at]) for at in new]
    placed = dict(zip(new, placer.place(headwords, HYPERNYMS), strict=True))

    rows = []
    for rank, at in enumerate(sheet_order(entries, list(map(placed.get, range(len(entries))))), 1):
        entry, usage = entries[at], entries[at].usage
        row = Proposal(
            word=usage.lemma,
            part_of_speech=usage.part_of_speech,
            count=usage.count,
            respelling_of=entry.respelling_of,
            hypernyms=[],
            synset=None,
            examples=examples[at],
            rank=rank,
            entry=entry.grade,
            known_sense=entry.known_sense,
        )
        if entry.respelling_of:
            rows.append(_respelled(row, wordnet, known.synsets(entry.respelling_of, usage.part_of_speech)[0]))
        else:
            rows.append(_placed(row, placed[at]))
    return Proposals(rows, placer.checks.values())


def _fit_placer(corpus: Corpus, vectors: Vectors, usages: list[Usage], request: Request) -> Placer:
    """It learns from those of WordNet's words that the corpus uses as it does the new ones."""
    # A lemma's commonest use comes last, and stays.
    by_count = sorted(usages, key=lambda each: each.count)
    words = (each for each in by_count if each.part_of_speech not in (BEFORE, AFTER))
    typical = {as_word(each.lemma): each for each in words if 2 * each.lower_case >= each.count}

    def quoted(terms: list[Headword]) -> list[Headword]:
        own = [typical[term.text] for term in terms]
        headwords = map(_headword, own, examples_of(own, corpus.texts))
        return [replace(term, sentences=each.sentences) for term, each in zip(terms, headwords, strict=True)]

    teacher = request.teacher
    return fit_placer(
        vectors,
        corpus.settings.lang,
        typical=typical,
        hidden=request.hidden,
        usage=read_word_usage(corpus, vectors),
        reader=partial(teacher.embed, pooling="last") if teacher else None,
        quoted=quoted if teacher else list,
    )


def _headword(usage: Usage, sentences: list[str]) -> Headword:
    contexts = tuple(quotation(each, usage.forms, _CONTEXT) for each in sentences)
    return Headword(usage.lemma, usage.part_of_speech, contexts)


def _placed(row: Proposal, placement: Placement) -> Proposal:
    hypernyms = [Suggestion(guess.synset) for guess in placement.hypernyms]
    # The held-out words were all new words, and say nothing of new senses.
    if hypernyms and not row.known_sense:
        hypernyms[0] = Suggestion(hypernyms[0].synset, placement.confidence)
    return replace(
        row,
        hypernyms=hypernyms,
        synset=Suggestion(placement.synset) if placement.synset else None,
        by_head=placement.by_head,
        by_neighbor=placement.by_neighbor,
    )


def _respelled(row: Proposal, wordnet: Wordnet, own: int) -> Proposal:
    links = wordnet.links["hypernym"]
    above = map(wordnet.synset, links[links[:, 0] == own, 1][:HYPERNYMS])
    # A wordnet other than English has no entry for a synset that nobody has translated.
    hypernyms = [Suggestion(synset) for synset in above if synset.lemmas]
    return replace(row, hypernyms=hypernyms, synset=Suggestion(wordnet.synset(own)))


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

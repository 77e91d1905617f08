"""Parses one shard on a worker. Only a parser in another process is ever bisected, since it may crash."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from wordkiln.errors import WordkilnError
from wordkiln.formats import shard_files
from wordkiln.formats.manifest import ParserIdentity
from wordkiln.formats.records import Quarantined
from wordkiln.formats.run_folder import RunFolder
from wordkiln.formats.shards import Strings
from wordkiln.pipeline.parsers.command import parse_with_command
from wordkiln.pipeline.parsers.interface import Parser
from wordkiln.pipeline.parsers.isolation import isolated_parser
from wordkiln.resources.parsers import require_unchanged

from ..engine import watchdog
from ..engine.bisection import Bisection, Pace
from ..engine.jobs import LOADING_SECONDS, Outcome, loaded, surroundings, unload
from ..engine.parse_checkpoint import ParseCheckpoint
from ..state.salvage import salvaged_trees


def parse(
    folder: RunFolder, shard: str, key: str, identity: ParserIdentity, probed: list[str], salvages: bool
) -> Outcome:
    """`probed` names the shards to take a sentence from if the parser seems broken.

    A job that `salvages` keeps the shard's trees on disk, of which a damaged ledger has lost the record.
    """
    sentences = shard_files.read_sentences(folder.sentences(shard))
    checkpoint = ParseCheckpoint(folder, shard, key)
    if salvages and (found := salvaged_trees(folder.parses(shard), sentences, identity.columns)):
        checkpoint.add_trees(found)

    def finish_with(parser: Parser, pace: Pace) -> str:
        Bisection(parser, sentences, checkpoint, partial(_probes, folder, probed)).parse_the_rest(pace)
        return ". ".join(filter(None, [f"using {parser.description}", identity.remark]))

    remark = ""
    is_unfinished = len(checkpoint) < len(sentences)
    if is_unfinished and identity.command:
        require_unchanged(identity)
        command = Parser(partial(parse_with_command, identity.command, identity.folder), "the parser command")
        remark = finish_with(command, loaded(identity.checksum, Pace))
    elif is_unfinished and not checkpoint.was_begun:
        try:
            remark = finish_with(*loaded(identity.key, partial(_load, identity)))
        except WordkilnError:
            raise
        except Exception:
            # An error can leave spaCy in a state that breaks its next call.
            unload()
    if len(checkpoint) < len(sentences):
        watchdog.allow(LOADING_SECONDS)
        require_unchanged(identity)
        with isolated_parser(
            Path(identity.folder), identity.columns, surroundings.get().memory_limit
        ) as parser:
            remark = finish_with(parser, Pace())

    trees, failures = checkpoint.trees(), checkpoint.failures
    if not len(trees.tokens):
        # A reader of the whole folder takes its columns from the first shard, which may be this one.
        trees = replace(trees, annotations=dict.fromkeys(identity.columns, Strings.of([])))
    shard_files.write_trees(folder.parses(shard), trees, folder.sentences(shard))
    origins = shard_files.read_origins(folder.sentences(shard), list(failures)) if failures else []
    quarantined = [
        Quarantined(shard, number, sentences[number], reason, origin.source, origin.document)
        for (number, reason), origin in zip(failures.items(), origins, strict=True)
    ]
    counts = {"sentences": int((trees.tokens.lengths > 0).sum()), "tokens": len(trees.tokens)}
    return Outcome([folder.parses(shard)], counts, remark, quarantined)


def _load(identity: ParserIdentity) -> tuple[Parser, Pace]:
    from wordkiln.pipeline.parsers.loading import load_parser

    require_unchanged(identity)
    return load_parser(Path(identity.folder), identity.columns), Pace()


def _probes(folder: RunFolder, probed: list[str]) -> Iterator[str]:
    for turn, shard in enumerate(probed):
        sentences = shard_files.read_sentences(folder.sentences(shard))
        yield sentences[len(sentences) * (2 * turn + 1) // (2 * len(probed))]

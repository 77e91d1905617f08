"""`refine`: any vectors, with what a lexicon or a larger model knows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wordkiln.analysis.word_usage import read_word_usage
from wordkiln.api.open import open as open_corpus
from wordkiln.api.sources import Source, as_source, files_of, language_of, listed, opened
from wordkiln.errors import SettingsError, WordkilnError
from wordkiln.formats.run_folder import RunFolder
from wordkiln.models.files.storage import check_vectors_output, provenance_of, save_vectors
from wordkiln.models.marks import REFINED, control_notes, sources_of
from wordkiln.models.refining.controls import score_controls
from wordkiln.models.refining.hold_out import HoldOut, read_hold_outs
from wordkiln.models.refining.lexicons import LexiconSource, is_wordnet, refine_with_lexicons
from wordkiln.models.refining.teacher import teach
from wordkiln.models.relations.options import RelationOptions
from wordkiln.models.relations.scoring import RELATIONS, drawn_words
from wordkiln.models.senses.usage import WordUsage
from wordkiln.models.vectors import Vectors
from wordkiln.models.wordnet.lexicon import load_lexicon
from wordkiln.progress import log
from wordkiln.resources.encoders import find_encoder, is_encoder

Names = str | Path | Sequence[str | Path]


def refine(
    vectors: Source,
    out: str | Path | None = None,
    *,
    lexicon: Names = (),
    teacher: Source | None = None,
    hold_out: Names = (),
    lang: str | None = None,
    force: bool = False,
) -> Vectors:
    """Make a new model from vectors and what a teacher, a lexicon or both know. The teacher comes first.

    Args:
        vectors: A `Vectors`, a model folder, a vector file or `spacy:NAME`.
        out: A model folder or vector file to save the new model as, or `-` for standard output.
        lexicon: `wordnet`, files of synonyms and antonyms, or both.
        teacher: Any vectors, or `hf:NAME`, a Hugging Face text encoder.
        hold_out: Benchmarks whose pairs are first taken out of the lexicon, by name or path. `relations`
            takes out the words that `wordkiln.relations` asks about by default. A benchmark of similarity
            also gets two controls, which are logged and recorded.
        lang: The wordnet's language. The default is that of the vectors' run, or else English.
        force: Replace `out` if it exists, unless it is an input or a run's own.

    Returns:
        The same words with new vectors. `provenance["refined"]` lists the sources.

    Example:
        >>> refined = wordkiln.refine("runs/first/models/deps-100", lexicon="wordnet", hold_out="simlex999")
        >>> refined.nearest("cheap", 3)
    """
    lexicons, benchmarks = list(dict.fromkeys(listed(lexicon))), listed(hold_out)
    if not lexicons and teacher is None:
        raise SettingsError("Give something to refine with: --lexicon wordnet, --lexicon FILE or --teacher.")
    if benchmarks and not lexicons:
        raise SettingsError("--hold-out takes pairs out of a lexicon, and cannot out of a teacher. Omit it.")
    if out is not None:
        inputs = files_of([vectors, *listed(teacher), *lexicons, *benchmarks])
        check_vectors_output(out, force=force, inputs=inputs)

    # The quick inputs first, so that a mistake in one shows before the long work.
    hold_outs = read_hold_outs([each for each in benchmarks if each != RELATIONS])
    needs_language = lang or RELATIONS in benchmarks or any(map(is_wordnet, lexicons))
    lang = language_of([vectors], lang) if needs_language else ""
    sources = [LexiconSource.read(each, lang) for each in lexicons]
    model = opened(vectors)
    if RELATIONS in benchmarks:
        asked = drawn_words(model, load_lexicon(lang), RelationOptions())
        hold_outs.append(HoldOut(RELATIONS, words=sorted(asked)))

    provenance = dict(model.provenance)
    records = list(provenance.get(REFINED, ()))
    if teacher is not None:
        model, record = _taught(model, as_source(teacher))
        records.append(record)
    if sources:
        _warn_of_earlier_lexicons(records, hold_outs)
        usage = _usage_in_run(vectors, model) if any(map(is_wordnet, lexicons)) else None
        controls = score_controls(model, sources, hold_outs, usage)
        model = refine_with_lexicons(model, sources, hold_outs, usage)
        records += [source.record | _record_of(hold_outs) for source in sources]
        if controls:
            records[-1]["controls"] = controls
            log.info("%s", " ".join(control_notes({"the new model": {REFINED: records[-1:]}})))
    if lang:
        provenance["corpus"] = {"lang": lang} | provenance.get("corpus", {})
    model = replace(model, provenance=provenance | {REFINED: records})
    if out is not None:
        save_vectors(model, out, force=force)
    return model


def _usage_in_run(source: Source, model: Vectors) -> WordUsage | None:
    """The tags and sentences of the run whose own model this is, if it is one and the run can be read."""
    if not isinstance(source, str | Path):
        return None
    models = Path(source).expanduser().resolve().parent
    if models != RunFolder(models.parent).models:
        return None
    try:
        return read_word_usage(open_corpus(models.parent), model)
    except WordkilnError as error:
        log.info("Senses are judged by the vectors alone, since their run cannot be read. %s", error)
        return None


def _taught(model: Vectors, teacher: str | Path | Vectors) -> tuple[Vectors, dict[str, Any]]:
    record: dict[str, Any] = {"teacher": _name_of(teacher)}
    if is_encoder(teacher):
        record["revision"] = find_encoder(str(teacher)).revision
    if own_sources := provenance_of(teacher).get(REFINED):
        record[REFINED] = own_sources
    return teach(model, teacher), record


def _name_of(teacher: str | Path | Vectors) -> str:
    """Without its folder, which tells of the machine."""
    if isinstance(teacher, Vectors):
        return "vectors"
    prefix, colon, name = str(teacher).partition(":")
    if colon and prefix in ("hf", "spacy"):
        return f"{prefix}:{Path(name).name}" if Path(name).expanduser().exists() else str(teacher)
    return Path(teacher).expanduser().resolve().name


def _warn_of_earlier_lexicons(records: list[dict[str, Any]], hold_outs: list[HoldOut]) -> None:
    lexicons = [source for source in sources_of({REFINED: records}) if "lexicon" in source]
    for each in hold_outs:
        if earlier := [source for source in lexicons if each.name not in source.get("held_out", ())]:
            log.warning(
                "%s was not held out when %s was applied earlier, so the new model has seen it all the same.",
                each.name,
                earlier[0]["lexicon"],
            )


def _record_of(hold_outs: list[HoldOut]) -> dict[str, Any]:
    record = {"held_out": [each.name for each in hold_outs]}
    if words := [word for each in hold_outs for word in each.words]:
        record["held_out_words"] = words
    return record

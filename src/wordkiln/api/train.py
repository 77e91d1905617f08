"""`train`: one model from a run, a tokenised text file, a word2vecf pairs file or lists of tokens."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from filelock import FileLock, Timeout

from wordkiln.api.setting_keywords import TrainingKeywords
from wordkiln.api.signatures import taking_settings
from wordkiln.api.sources import Source, as_source
from wordkiln.compute.machine import free_memory, usable_cores
from wordkiln.errors import DiskFullError, SettingsError, TrainingError, is_disk_full
from wordkiln.formats.atomic import remove
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.outputs import is_stream
from wordkiln.models.files.storage import check_vectors_output, load_vectors, save_vectors
from wordkiln.models.training.cooccurrence import count_on_threads
from wordkiln.models.training.corpus import Corpus, read_run_corpus
from wordkiln.models.training.earlier import Earlier
from wordkiln.models.training.given_corpus import read_text_corpus, read_token_lists
from wordkiln.models.training.kinds import COOCCURRENCES, PAIRS, TOKENS
from wordkiln.models.training.learner import VocabularyRows
from wordkiln.models.training.memory import TrainingSize
from wordkiln.models.training.train import train_vectors
from wordkiln.models.vectors import Vectors
from wordkiln.progress import Advance, Listener, LossLog, log, meter
from wordkiln.settings import ModelSettings, TrainingOptions
from wordkiln.settings.base import listed

if TYPE_CHECKING:
    from wordkiln.workers.state.catalog import Catalog


@taking_settings(TrainingOptions)
def train(
    corpus: str | Path | Iterable[Sequence[str]],
    model: str = "skipgram",
    out: str | Path | None = None,
    *,
    dim: int | None = None,
    init: Source | None = None,
    threads: int | None = None,
    recipe: str | None = None,
    force: bool = False,
    **settings: Unpack[TrainingKeywords],
) -> Vectors:
    """Train one model. With `out`, an interrupted training goes on from its checkpoint when called again.

    Args:
        corpus: A run, a tokenised text file with a sentence a line or, for "deps", a word2vecf pairs file.
            Or lists of tokens, which are read once: for "deps", each is a word and its context.
        model: The kind of model, such as "skipgram", "deps" or "blend".
        out: A model folder or vector file to save it as, or "-" for standard output.
        dim: Dimensions. By default, those of `init`, or 100, or for "blend" 300.
        init: Vectors to start from, or anything that `load_vectors` opens. The model keeps their words.
        threads: By default, all cores.
        recipe: Which of a run's recipes the contexts are from. By default, its first.
        force: Replace what is at `out`, unless it is a run's own.
        {settings}

    Returns:
        The trained vectors.

    Example:
        >>> vectors = wordkiln.train("runs/first", "deps", dim=50, epochs=5)
        >>> vectors.nearest("king", 5)
    """
    source = Path(corpus).expanduser() if isinstance(corpus, str | os.PathLike) else corpus
    target = Path(out).expanduser() if out else None
    options = TrainingOptions.checked(settings)
    training = options.for_model(model, dim)
    reads = training.kind.reads
    if threads is not None and threads < 1:
        raise SettingsError(f"threads = {threads}: give 1 or more.")
    threads = threads or usable_cores()
    if target:
        inputs = [each for each in (source, init) if isinstance(each, str | Path)]
        check_vectors_output(target, force=force, inputs=inputs)
    if init is not None and not training.kind.takes_init:
        raise SettingsError(f"`{model}` cannot start from other vectors. Use `wordkiln refine --teacher`.")
    earlier = None if init is None else _earlier(as_source(init), training, dim)
    if earlier:
        training = options.for_model(model, earlier.vectors.matrix.shape[1])
    is_kept = target is not None and not is_stream(target)
    with ExitStack() as stack:
        workplace = stack.enter_context(_workplace(target if is_kept else None))
        stack.enter_context(_naming_a_full_disk(target if is_kept else workplace))
        lemma_stage = None
        if isinstance(source, Path) and source.is_dir():
            from wordkiln.workers.state.reading import open_catalog

            catalog = open_catalog(source)
            lemma_stage = catalog.lemma_stage()
            ids, training = _from_run(catalog, training, settings.get("min_count"), recipe)
        elif len(reads) > 1:
            name = source if isinstance(source, Path) else "The corpus"
            raise SettingsError(
                f"{name}: is not a run, and `{model}` needs one. Use `wordkiln run --model {model}`."
            )
        else:
            scratch = stack.enter_context(tempfile.TemporaryFile(dir=workplace))
            if isinstance(source, Path):
                ids = read_text_corpus(source, PAIRS in reads, scratch, threads)
            else:
                ids = read_token_lists(source, PAIRS in reads, scratch)
        contexts = ids.contexts.counts if ids.contexts else ids.words.counts[:0]
        size = TrainingSize(training, ids.words.counts, contexts, threads)
        if shortage := size.shortage(training.name, free_memory):
            raise TrainingError(shortage)
        if COOCCURRENCES in reads:
            rows = VocabularyRows(ids.words, training).row_of_id
            ids = count_on_threads(ids, rows, training.window or 0, workplace / "scratch", threads)
        checkpoints = workplace / _checkpoint_key(ids, training, earlier) if is_kept else None
        with _progress_shown(training) as on_progress:
            vectors = train_vectors(
                ids, training, threads, on_progress, checkpoints, lemma_stage=lemma_stage, earlier=earlier
            )
        if target:
            save_vectors(vectors, target, force=force)
    return vectors


def _checkpoint_key(corpus: Corpus, training: ModelSettings, earlier: Earlier | None) -> str:
    key = corpus.key + earlier.key if earlier else corpus.key
    if corpus.run is None and (training.maxn or earlier):
        # A file's key is that of its ids, and n-grams and earlier vectors go by the words' spellings too.
        key += fingerprint(corpus.words.names, corpus.contexts and corpus.contexts.names)
    # Unlike a record, the key has the options that are None, as released checkpoints' keys do.
    options = training.for_corpus(corpus.tokens).model_dump()
    return fingerprint(key, TrainingOptions.essential(options))


def _earlier(init: str | Path | Vectors, training: ModelSettings, dim: int | None) -> Earlier:
    vectors, source = (init, None) if isinstance(init, Vectors) else (load_vectors(init), Path(init).name)
    if dim not in (None, found := vectors.matrix.shape[1]):
        raise SettingsError(f"{source or 'init'}: has {found} dimensions, not {dim}. Leave out --dim.")
    return Earlier.of(vectors, source, training)


@contextmanager
def _naming_a_full_disk(place: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise DiskFullError(
            f"{place}: its disk has no room for the training's files: {error.strerror}. "
            "Make room and give the same command again, or give --out on another disk."
        ) from error


@contextmanager
def _workplace(out: Path | None) -> Iterator[Path]:
    """A folder beside the output, since the system's is often too small. Checkpoints outlast a failure."""
    if out is None:
        with tempfile.TemporaryDirectory() as temporary:
            yield Path(temporary)
        return
    folder = out.with_name(f".{out.name}.training")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise SettingsError(f"{out}: another process is training it. Give another --out.") from None
    try:
        remove(folder / "scratch")
        yield folder
        remove(folder)
    finally:
        remove(folder / "scratch")
        remove(folder / "lock")
        with suppress(OSError):
            folder.rmdir()
        lock.release()


@contextmanager
def _progress_shown(training: ModelSettings) -> Iterator[Listener]:
    unit = "tokens" if training.kind.reads == (TOKENS,) else "pairs"
    with meter(f"train {training.name}", 1, unit=unit) as progress:
        losses, counted = LossLog(), 0

        def show(advance: Advance) -> None:
            nonlocal counted
            progress.update(advance.share, 1, advance.units - counted, advance.resumed_at)
            losses.update(training.name, advance)
            counted = advance.units

        yield show


def _from_run(
    catalog: "Catalog", training: ModelSettings, min_count: int | None, recipe: str | None
) -> tuple[Corpus, ModelSettings]:
    """A run's ids leave out what was under its minimum count, which is thus the default and the floor."""
    from wordkiln.workers.graph.products import contexts_name, reads_of

    records, missing = [], []
    for read in reads_of(training.model, catalog.manifest):
        # Co-occurrences depend on the window, so they are counted here from the run's tokens.
        name = TOKENS if read == COOCCURRENCES else read
        if read == PAIRS:
            name = contexts_name(catalog.manifest.settings, recipe)
        if read in training.kind.reads or catalog.current(name):
            records.append(catalog.require(name))
        else:
            missing.append(name)
    if missing:
        log.warning(
            "%s: has not counted its %s, so %s does without. `wordkiln run` with --model %s uses them.",
            catalog.folder.root,
            listed(missing),
            training.model,
            training.model,
        )
    corpus = read_run_corpus(catalog.folder, records)
    counted = corpus.origin["min_count"]
    if min_count and min_count < counted:
        raise SettingsError(
            f"{catalog.folder.root}: was counted with --min-count {counted}. "
            f"Give its `wordkiln run` again with --min-count {min_count}, which reuses the parses."
        )
    return corpus, training.model_copy(update={"min_count": min_count or counted})

"""Finds the Hugging Face encoder that `hf:NAME` stands for, and loads it without running code of its own."""

import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any, NamedTuple

from wordkiln.cache import cache_path
from wordkiln.errors import ResourceError, printable
from wordkiln.formats.fingerprints import checksum, fingerprint
from wordkiln.formats.kept import keep
from wordkiln.progress import log
from wordkiln.resources.requirements import require_extra

PREFIX = "hf:"
NO_VOCABULARY = (
    "an encoder has no vocabulary to search or save. Score it on word similarity with `evaluate`, "
    "or give it to `wordkiln refine VECTORS --teacher`."
)
_CONFIG = "config.json"
# Weights and tokenizers. A folder's other files, such as its README, do not change what it computes.
_MODEL_SUFFIXES = (".json", ".safetensors", ".bin", ".txt", ".model")


class EncoderFiles(NamedTuple):
    # As the user wrote it, with the prefix.
    source: str
    # A name on the hub, or a folder.
    location: str | Path
    # The hub's commit, or a checksum of the folder.
    revision: str


def is_encoder(source: object) -> bool:
    return isinstance(source, str | Path) and str(source).startswith(PREFIX)


def find_encoder(source: str | Path) -> EncoderFiles:
    """A folder if there is one of that name, or else a model on the hub. No weights are fetched yet."""
    source = str(source)
    name = source.removeprefix(PREFIX)
    if not name:
        raise ResourceError(
            "hf: needs a model's name or folder, as in hf:sentence-transformers/all-mpnet-base-v2."
        )
    require_extra(source, "hf")
    folder = Path(name).expanduser().absolute()
    if (folder / _CONFIG).is_file():
        # Its pooling and dense layers are in folders such as `1_Pooling`.
        files = [*folder.iterdir(), *folder.glob("[0-9]*_*/*")]
        own = {
            str(file.relative_to(folder)): checksum(file) for file in files if file.suffix in _MODEL_SUFFIXES
        }
        return EncoderFiles(source, folder, fingerprint(own))
    if folder.exists() or name.startswith(("/", ".", "~")):
        raise ResourceError(
            f"{source}: is not a folder with a {_CONFIG}. Give one that `save_pretrained` wrote."
        )
    return EncoderFiles(source, name, _snapshot(source, name).name)


def load_encoder(files: EncoderFiles) -> tuple[Any, Any]:
    """The tokenizer and the network, which are downloaded if need be."""
    log.info("Loading %s.", files.source)
    import torch
    from transformers import AutoModel, AutoTokenizer

    options: dict[str, Any] = {"trust_remote_code": False}
    if isinstance(files.location, str):
        options["revision"] = files.revision
    # bfloat16 is much faster on a processor that has instructions for it, and much slower on any other.
    capabilities = torch.cpu.get_capabilities()
    has_bfloat16 = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    try:
        with _quiet_transformers():
            network, loading = AutoModel.from_pretrained(
                files.location,
                dtype=torch.bfloat16 if has_bfloat16 else torch.float32,
                # A model's configuration could otherwise name a kernel on the hub.
                attn_implementation="eager",
                output_loading_info=True,
                **options,
            )
            # With the space, a tokenizer such as RoBERTa's cuts a word as it would within a sentence.
            tokenizer = AutoTokenizer.from_pretrained(files.location, add_prefix_space=True, **options)
    # The libraries raise many kinds of error for a damaged or unknown model.
    except Exception as error:
        if "trust_remote_code" in str(error):
            raise ResourceError(
                f"{files.source}: needs code of its own, which wordkiln never runs. Choose another encoder."
            ) from error
        raise ResourceError(
            f"{files.source}: cannot be loaded as a text encoder ({_first_line(error)}). "
            "Download it again, or choose another."
        ) from error
    # The library fills such weights at random. The pooler and a decoder are never used here.
    missing = [key for key in loading["missing_keys"] if not key.startswith(("pooler.", "decoder."))]
    if missing:
        raise ResourceError(f"{files.source}: lacks weights such as {min(missing)}. Download it again.")
    if network.main_input_name != "input_ids":
        raise ResourceError(f"{files.source}: does not read text. Choose a text encoder.")
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ResourceError(f"{files.source}: has no tokenizer. Save the model's tokenizer beside it.")
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    return tokenizer, network.eval()


def encoder_file(files: EncoderFiles, name: str) -> Path | None:
    """One more of its files, which is downloaded if need be, or None if it has no such file."""
    if isinstance(files.location, Path):
        return files.location / name if (files.location / name).is_file() else None
    from huggingface_hub import hf_hub_download

    # That a commit lacks a file is remembered, so that the encoder works offline.
    is_lacking = cache_path(f"encoders/{files.revision}/{fingerprint(name)}.lacking")
    if is_lacking.exists():
        return None
    try:
        return Path(hf_hub_download(files.location, name, revision=files.revision))
    except Exception as error:
        # A mirror's answer comes as the cause of another error.
        responses = (getattr(each, "response", None) for each in (error, error.__cause__))
        if any(getattr(each, "status_code", None) == HTTPStatus.NOT_FOUND for each in responses):
            keep(is_lacking, None, lambda _, path: path.touch())
            return None
        raise ResourceError(
            f"{files.source}: Hugging Face did not give its {name} ({_first_line(error)}). "
            f"When online, give `wordkiln fetch {files.source}`."
        ) from error


def encoder_folder(files: EncoderFiles) -> Path:
    """Where its files are on this machine."""
    return files.location if isinstance(files.location, Path) else _snapshot(files.source, files.location)


def _snapshot(source: str, name: str) -> Path:
    """The folder of the latest commit, which is named after it. Offline, the hub's cache answers."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, _CONFIG)).parent
    except Exception as error:
        reason = _first_line(error.__cause__ or error)
        raise ResourceError(
            f"{source}: is no folder, and Hugging Face did not give it ({reason}). "
            "Check the name and the network, or give hf:FOLDER."
        ) from error


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Without its table of unused weights, such as those of a classifier."""
    from transformers import logging

    verbosity, shows_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    # A terminal keeps the bars, since a download may be long.
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if shows_bars:
            logging.enable_progress_bar()


def _first_line(error: BaseException) -> str:
    line = str(error).strip().partition("\n")[0]
    return printable(textwrap.shorten(line, 120, placeholder="…").rstrip(".:")) or type(error).__name__

"""Word vectors from a Hugging Face encoder, which reads each word alone."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from wordkiln.arrays import Floats, ceil_div, to_unit_length
from wordkiln.cache import cache_path
from wordkiln.errors import ResourceError
from wordkiln.formats.array_files import write_array
from wordkiln.formats.fingerprints import fingerprint
from wordkiln.formats.kept import keep, read_kept
from wordkiln.progress import log, meter
from wordkiln.resources.encoders import encoder_folder, find_encoder, load_encoder

from .sentence_pooling import SentencePooling, read_pooling

# `last` is the last layer as the model's own files ask for it, or else its mean over all tokens.
# `layers` is over the word's own tokens, half from the last layer and half from all layers.
Pooling = Literal["last", "layers"]

# Raise one when the same model and words would give other vectors.
_CACHE_VERSIONS = {"last": 2, "layers": 1}
# A block of words is saved as one, so an interruption loses at most that.
WORDS_PER_BLOCK = 2048
_TOKENS_PER_BATCH = 1024
_MAX_TOKENS = 32


class Encoder:
    """`hf:NAME`. Its network is loaded only for words that the cache lacks."""

    def __init__(self, source: str | Path) -> None:
        self.files = find_encoder(source)

    def embed(self, words: Sequence[str], pooling: Pooling) -> Floats:
        """A row for each word. It is zero if the tokenizer has no pieces to spell the word with."""
        texts = [word.replace("_", " ") for word in words]
        asked = self._asked_pooling if pooling == "last" else None
        blocks = [texts[first : first + WORDS_PER_BLOCK] for first in range(0, len(texts), WORDS_PER_BLOCK)]
        paths = [self._cache_file(block, pooling, asked) for block in blocks]
        matrices = [read_kept(path, np.load) for path in paths]
        missing = [number for number, matrix in enumerate(matrices) if matrix is None]
        if missing:
            # Loading comes first, so that it does not count towards the pace.
            tokenizer, network = self._loaded
            done = len(texts) - sum(len(blocks[number]) for number in missing)
            if done:
                log.info("%s: resuming, with %d of %d words done.", self.files.source, done, len(texts))
            with meter(self.files.source, len(texts), done, unit="words") as progress:
                for number in missing:
                    matrix = _encode(tokenizer, network, blocks[number], asked).astype(np.float16)
                    keep(paths[number], matrix, lambda block, path: write_array(path, block))
                    matrices[number] = matrix
                    done += len(matrix)
                    progress.update(done, len(texts), len(matrix))
        return np.concatenate([matrix for matrix in matrices if matrix is not None], dtype=np.float32)

    @cached_property
    def _asked_pooling(self) -> SentencePooling:
        return read_pooling(self.files)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        tokenizer, network = load_encoder(self.files)
        try:
            _encode(tokenizer, network, ["a"], None)
        except (ValueError, TypeError, AttributeError, IndexError, RuntimeError) as error:
            raise ResourceError(
                f"{self.files.source}: does not turn text alone into vectors. Choose a text encoder."
            ) from error
        return tokenizer, network

    def _cache_file(self, texts: list[str], pooling: Pooling, asked: SentencePooling | None) -> Path:
        read = [asked.prefix + text for text in texts] if asked else texts
        key = fingerprint(_CACHE_VERSIONS[pooling], pooling, read)
        return cache_path(f"encoders/{self.files.revision}/{key}.npy")


def fetch_encoder(source: str) -> Path:
    """Bring its files to this machine, and say where they are."""
    files = find_encoder(source)
    load_encoder(files)
    # One that cannot be pooled as it asks is still of use as a teacher.
    with suppress(ResourceError):
        read_pooling(files)
    return encoder_folder(files)


def _encode(tokenizer: Any, network: Any, texts: list[str], asked: SentencePooling | None) -> Floats:
    """Without the pooling that the model has `asked` for, it is that of `layers`."""
    import torch

    prefix = asked.prefix if asked else ""
    prefix_length = len(tokenizer.tokenize(prefix.rstrip()))
    # A word that looks like `[MASK]` or `<s>` is text like any other.
    tokenized = tokenizer(
        [prefix + text for text in texts],
        truncation=True,
        max_length=prefix_length + _MAX_TOKENS,
        return_special_tokens_mask=True,
        split_special_tokens=True,
    )
    ids, is_added = tokenized["input_ids"], tokenized["special_tokens_mask"]
    # Words of one length share a batch, so nothing is padded.
    rows_by_length: dict[int, list[int]] = {}
    for row, pieces in enumerate(ids):
        own_pieces = [piece for piece, added in zip(pieces, is_added[row], strict=True) if not added]
        if len(own_pieces) > prefix_length and tokenizer.unk_token_id not in own_pieces:
            rows_by_length.setdefault(len(pieces), []).append(row)

    width = network.config.hidden_size
    matrix = np.zeros(
        (len(texts), asked(np.ones((1, 1, width), np.float32)).size if asked else width), np.float32
    )
    for length, rows in rows_by_length.items():
        batch_size = ceil_div(_TOKENS_PER_BATCH, length)
        for first in range(0, len(rows), batch_size):
            batch = rows[first : first + batch_size]
            with torch.inference_mode():
                output = network(
                    input_ids=torch.tensor([ids[row] for row in batch]), output_hidden_states=True
                )
            layers = [layer.float().numpy() for layer in output.hidden_states]
            is_own = np.array([is_added[row] for row in batch]) == 0
            matrix[batch] = asked(layers[-1]) if asked else _over_layers(layers, is_own)
    return to_unit_length(matrix)


def _over_layers(layers: list[Floats], is_own: np.ndarray) -> Floats:
    """Each layer is words x tokens x dimensions, and `is_own` marks the tokens that spell the word."""
    weights = is_own.astype(np.float32)
    by_layer = [to_unit_length(np.einsum("wt,wtd->wd", weights, layer)) for layer in layers]
    return np.asarray(by_layer[-1] + np.mean(by_layer, axis=0))

"""How an encoder's own files say to make one vector of a text, in the layout of sentence-transformers."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordkiln.arrays import Floats, to_unit_length
from wordkiln.errors import ResourceError, printable, summary_of
from wordkiln.resources.encoders import EncoderFiles, encoder_file

# Each takes texts x tokens x dimensions, with no padding. Several are joined in this order.
_POOLINGS: dict[str, Callable[[Floats], Any]] = {
    "cls": lambda tokens: tokens[:, 0],
    "max": lambda tokens: tokens.max(axis=1),
    "mean": lambda tokens: tokens.mean(axis=1),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=1) / np.sqrt(tokens.shape[1]),
    "weightedmean": lambda tokens: np.average(tokens, axis=1, weights=np.arange(1, tokens.shape[1] + 1)),
    "lasttoken": lambda tokens: tokens[:, -1],
}
# Older files have a switch for each pooling, and some of those have longer names.
_SWITCHES = {
    "cls": "cls_token",
    "max": "max_tokens",
    "mean": "mean_tokens",
    "weightedmean": "weightedmean_tokens",
}
_ACTIVATIONS: dict[str, Callable[[Floats], Any]] = {"Identity": np.asarray, "Tanh": np.tanh}
# The names that models give their prompt for comparing two texts.
_SIMILARITY_PROMPTS = ("STS", "sts", "SentenceSimilarity", "similarity")
# The E5 models ask for a prefix only in their README.
_E5_NAME, _E5_PREFIX = re.compile(r"(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?"), "query: "

_Layer = Callable[[Floats], Floats]


@dataclass(frozen=True)
class SentencePooling:
    """The defaults are for an encoder that asks for nothing."""

    # What goes before each text.
    prefix: str = ""
    poolings: tuple[str, ...] = ("mean",)
    # What follows the pooling: dense layers and normalisation.
    layers: tuple[_Layer, ...] = ()

    def __call__(self, tokens: Floats) -> Floats:
        """From the last layer's texts x tokens x dimensions to a row for each text."""
        rows = np.hstack([_POOLINGS[name](tokens) for name in self.poolings], dtype=np.float32)
        for layer in self.layers:
            rows = layer(rows)
        return rows


def read_pooling(files: EncoderFiles) -> SentencePooling:
    """A step that is not known here is refused by name, since the vectors would not be the model's."""
    try:
        prefix, poolings, layers = _prefix(files), SentencePooling.poolings, []
        for module in _settings(files, "modules.json", default=[]):
            kind, folder = module["type"].rpartition(".")[2], module["path"]
            if kind == "Pooling":
                poolings = _poolings(files, _settings(files, f"{folder}/config.json"), prefix)
            elif kind == "Dense":
                layers.append(_dense_layer(files, folder))
            elif kind == "Normalize":
                layers.append(to_unit_length)
            elif kind != "Transformer":
                raise _unknown(files, f"the module {module['type']}")
    except (KeyError, TypeError, ValueError, AttributeError, OSError) as error:
        raise ResourceError(
            f"{files.source}: its files for sentence-transformers are damaged ({summary_of(error)}). "
            "Download it again."
        ) from error
    return SentencePooling(prefix, poolings, tuple(layers))


def _prefix(files: EncoderFiles) -> str:
    settings = _settings(files, "config_sentence_transformers.json", default={})
    prompts = settings.get("prompts") or {}
    for name in (settings.get("default_prompt_name"), *_SIMILARITY_PROMPTS):
        if name in prompts:
            return str(prompts[name])
    return _E5_PREFIX if _E5_NAME.fullmatch(Path(files.location).name) else ""


def _poolings(files: EncoderFiles, settings: dict[str, Any], prefix: str) -> tuple[str, ...]:
    switched_on = [name for name in _POOLINGS if settings.get(f"pooling_mode_{_SWITCHES.get(name, name)}")]
    named = settings.get("pooling_mode") or switched_on or "mean"
    poolings = (named,) if isinstance(named, str) else tuple(named)
    if unknown := [name for name in poolings if name not in _POOLINGS]:
        raise _unknown(files, f"the pooling {unknown[0]}")
    if prefix and not settings.get("include_prompt", True):
        raise _unknown(files, "a pooling that leaves out its prompt")
    return poolings


def _dense_layer(files: EncoderFiles, folder: str) -> _Layer:
    import torch
    from safetensors import SafetensorError
    from safetensors.torch import load_file

    settings = _settings(files, f"{folder}/config.json")
    activation = settings["activation_function"].rpartition(".")[2]
    if activation not in _ACTIVATIONS or settings.get("use_residual"):
        raise _unknown(
            files, f"a dense layer with {'a residual' if activation in _ACTIVATIONS else activation}"
        )
    path = encoder_file(files, f"{folder}/model.safetensors")
    if path is None:
        raise _unknown(files, "a dense layer that is not stored as model.safetensors")
    try:
        stored = {name: each.to(torch.float32).numpy() for name, each in load_file(path).items()}
    except SafetensorError as error:
        raise ValueError(f"{folder}/model.safetensors") from error
    weights, bias = stored["linear.weight"], stored.get("linear.bias", np.float32(0))
    return lambda rows: np.asarray(_ACTIVATIONS[activation](rows @ weights.T + bias))


def _settings(files: EncoderFiles, name: str, default: Any = None) -> Any:
    if path := encoder_file(files, name):
        return json.loads(path.read_bytes())
    if default is None:
        raise ValueError(f"{name} is missing")
    return default


def _unknown(files: EncoderFiles, step: str) -> ResourceError:
    return ResourceError(
        f"{files.source}: asks for {printable(step)}, which wordkiln cannot apply. Choose another encoder."
    )

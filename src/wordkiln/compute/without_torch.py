"""Keeps spaCy from importing PyTorch, which its library thinc does whenever PyTorch is installed."""

import importlib.metadata
import importlib.util
import sys
from typing import Any, cast

_PLUGIN_GROUPS = ("spacy_factories", "spacy_architectures", "thinc_layers")


def import_thinc_without_torch() -> None:
    """Only for a process of wordkiln's own, since thinc cannot wrap a PyTorch model afterwards."""
    if "torch" in sys.modules or "thinc" in sys.modules or not importlib.util.find_spec("torch"):
        return
    if _has_spacy_plugins():
        return
    # With None in its place, an import fails as if the package were not installed.
    sys.modules["torch"] = cast(Any, None)
    try:
        importlib.import_module("thinc.compat")
    finally:
        del sys.modules["torch"]


def _has_spacy_plugins() -> bool:
    """Such as spacy-transformers, whose pipelines do run on PyTorch."""
    return any(
        not entry.module.startswith(("spacy.", "spacy_legacy."))
        for group in _PLUGIN_GROUPS
        for entry in importlib.metadata.entry_points(group=group)
    )

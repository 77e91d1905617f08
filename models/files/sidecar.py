"""A vector file has no room for a refined model's sources, so they go in a small file beside it."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt

from wordkiln.formats.outputs import check_output, is_stream, open_output
from wordkiln.progress import log

from ..marks import REFINED, Source, mark_of
from .damage import damage_named, read_description
from .folder import CorpusFacts

_VERSION_KEY, _VERSION = "wordkiln_refined", 1


class _Sidecar(BaseModel):
    wordkiln_refined: PositiveInt
    refined: list[Source]
    corpus: CorpusFacts = CorpusFacts()


def read_sidecar(vector_file: Path) -> dict[str, Any]:
    """The provenance of a vector file: nothing, unless it was refined."""
    path = _beside(vector_file)
    if not path.is_file():
        return {}
    with damage_named(path, "record of sources", "Refine the vectors again."):
        description = read_description(path, _Sidecar, _VERSION_KEY, _VERSION)
    return {key: description[key] for key in (REFINED, "corpus") if key in description}


def write_sidecar(vector_file: Path, provenance: dict[str, Any], *, force: bool) -> None:
    """Or, for vectors that are not refined, remove the one that was about the file's earlier content."""
    mark = mark_of(provenance)
    if is_stream(vector_file):
        if mark:
            log.warning("A stream cannot record that these vectors are refined (%s). Say so yourself.", mark)
        return
    path = _beside(vector_file)
    is_ours = path.is_file() and _VERSION_KEY.encode() in path.read_bytes()
    if not mark:
        if is_ours:
            path.unlink()
        return
    check_output(path, force=force or is_ours)
    content = {_VERSION_KEY: _VERSION, REFINED: provenance[REFINED]}
    if lang := provenance.get("corpus", {}).get("lang"):
        content["corpus"] = {"lang": lang}
    with open_output(path, force=True) as file:
        file.write(json.dumps(content, indent=1).encode() + b"\n")
    log.info("%s records that these vectors are refined. Keep the two files together.", path)


def _beside(vector_file: Path) -> Path:
    return vector_file.with_name(f"{vector_file.name}.refined.json")

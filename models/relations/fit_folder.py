"""A fit on disk: JSON, arrays without pickle, and the relation vectors as word2vec text."""

import hashlib
import zlib
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from wordkiln.errors import InputError
from wordkiln.formats.atomic import write_json
from wordkiln.formats.outputs import FolderKind, output_folder

from ..files.damage import damage_named, read_description, read_words
from ..files.text import write_text
from ..vectors import Vectors
from ..wordnet.forms import WordForms
from .candidates import Candidates
from .fit import RelationFit
from .method_table import METHODS, OFFSET, joint_methods
from .pair_files import as_word

# Format 2 has word forms, and a ranker that gives probabilities and ranks synsets.
# In format 3 the synset network has fewer inputs.
FIT_FORMAT_VERSION = 3
_DESCRIPTION = "fit.json"
_WORDS = "words.json"
_PARAMETERS = "fits.npz"
_JOINT_MODELS = {name: f"{name}.npz" for name in joint_methods(METHODS)}
_OFFSETS = "relations.vec"
_FORMS = "forms.npz"
FIT_FOLDER = FolderKind(
    "fit", (_DESCRIPTION, _WORDS, _PARAMETERS, _OFFSETS, _FORMS, *_JOINT_MODELS.values()), marker=_DESCRIPTION
)


class _Description(BaseModel):
    wordkiln_relations: PositiveInt
    relations: dict[str, str] = Field(min_length=1)
    methods: list[str]
    vectors_sha256: str
    wordnet_relations: list[str] = []


def save_fit(fit: RelationFit, folder: Path, force: bool = False) -> None:
    with output_folder(folder, FIT_FOLDER, force=force) as draft:
        description = {
            "wordkiln_relations": FIT_FORMAT_VERSION,
            "wordkiln_version": version("wordkiln"),
            "relations": fit.relations,
            "wordnet_relations": fit.wordnet_relations,
            "methods": fit.methods,
            "vectors_sha256": _fingerprint(fit.candidates),
        }
        write_json(draft / _DESCRIPTION, description)
        write_json(draft / _WORDS, fit.candidates.words)
        np.savez(draft / _PARAMETERS, allow_pickle=False, **fit.parameters)
        with (draft / _OFFSETS).open("wb") as file:
            write_text(list(map(as_word, fit.relations)), fit.offsets.matrix, file, header=True)
        if fit.forms and fit.wordnet_relations:
            np.savez(draft / _FORMS, allow_pickle=False, **fit.forms.arrays())
        for name, model in fit.joint_models.items():
            np.savez(draft / _JOINT_MODELS[name], allow_pickle=False, **model.arrays())


def load_fit(folder: Path, vectors: Vectors) -> RelationFit:
    if not (folder / _DESCRIPTION).is_file():
        raise InputError(f"{folder}: not a saved fit (it has no {_DESCRIPTION}). Make one with --save.")
    with damage_named(folder, "fit", "Copy or fit it again."):
        description = read_description(
            folder / _DESCRIPTION, _Description, "wordkiln_relations", FIT_FORMAT_VERSION
        )
        candidates = Candidates(vectors, vectors.rows(read_words(folder / _WORDS)))
        if _fingerprint(candidates) != description["vectors_sha256"]:
            raise InputError(f"{folder}: was fitted to other vectors. Give those, or fit again.")
        relations, parameters = description["relations"], read_arrays(folder / _PARAMETERS)
        if OFFSET.name not in parameters or not all(
            rows.dtype.kind == "f" and rows.shape[:-1] == (len(relations),) for rows in parameters.values()
        ):
            raise ValueError(f"{_PARAMETERS} lacks a row of numbers for each relation of {_DESCRIPTION}")
        saved = joint_methods(name for name in METHODS if name in description["methods"])
        arrays = {name: read_arrays(folder / _JOINT_MODELS[name]) for name in saved}
        wordnets = tuple(description.get("wordnet_relations", ()))
        form_arrays = read_arrays(folder / _FORMS) if wordnets else None
        try:
            forms = WordForms.from_arrays(form_arrays) if form_arrays is not None else None
            saved_as = description["wordkiln_relations"]
            models = {name: saved[name].restore.load()(candidates, arrays[name], saved_as) for name in saved}
            fit = RelationFit(candidates, relations, parameters, models, wordnets, forms)
            _try_out(fit)
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError("its arrays do not agree with each other") from error
    return fit


def _try_out(fit: RelationFit) -> None:
    """Only a method knows the shapes that it needs, so each is asked one question."""
    for model in fit.joint_models.values():
        if not fit.relations.keys() <= set(model.relations):
            raise ValueError("a relation was not learned")
    for method in fit.methods:
        fit.targets(fit.candidates.words[0], next(iter(fit.relations)), method, top=1)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            return {name: np.asarray(array) for name, array in arrays.items()}
    except (ValueError, EOFError, BadZipFile, NotImplementedError, zlib.error) as error:
        raise ValueError(f"{path.name} is cut short, or is not an archive of arrays") from error


def _fingerprint(candidates: Candidates) -> str:
    """Of the stored numbers, since unit vectors can differ in their last bit between processors."""
    return hashlib.sha256(np.asarray(candidates.vectors.matrix[candidates.rows], "<f4").tobytes()).hexdigest()

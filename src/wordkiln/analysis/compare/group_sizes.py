"""Measures a comparison's groups, and refuses those that are too small."""

import numpy as np

from wordkiln.analysis.compare.documents import EncodedDocuments
from wordkiln.analysis.compare.results import Group
from wordkiln.arrays import Flags
from wordkiln.errors import InputError

# Ten documents against ten can be split in 184,756 ways, which a test of thousands of words needs.
LEAST_DOCUMENTS, LEAST_TOKENS = 10, 10_000


def measure_groups(names: list[str], documents: EncodedDocuments, has_field: bool) -> list[Group]:
    return [_measured(name, documents, documents.groups == at, has_field) for at, name in enumerate(names)]


def _measured(name: str, documents: EncodedDocuments, is_member: Flags, has_field: bool) -> Group:
    tokens = documents.tokens[is_member]
    _, distinct = np.unique(documents.hashes[is_member], return_index=True)
    copies = f", not counting {len(tokens) - len(distinct):,} copies" if len(distinct) < len(tokens) else ""
    enlarge = "Join values in a range, as in --group 1990s=1990..1999" if has_field else "Give it more files"
    if len(distinct) < LEAST_DOCUMENTS:
        raise InputError(
            f"The group {name!r} has too few documents: {len(distinct)}{copies}, and a comparison needs "
            f"{LEAST_DOCUMENTS} to tell a group's habits from one text's.\n{enlarge}. If one file holds "
            "many texts, run them as separate files, or as rows of JSON Lines or CSV."
        )
    if tokens[distinct].sum() < LEAST_TOKENS:
        raise InputError(
            f"The group {name!r} has too little text: {tokens[distinct].sum():,} tokens{copies}, and a "
            f"comparison needs {LEAST_TOKENS:,}. {enlarge}."
        )
    return Group(name, len(tokens), len(tokens) - len(distinct), int(tokens.sum()))

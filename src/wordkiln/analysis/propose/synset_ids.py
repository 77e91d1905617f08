"""Synsets' ids, such as `02086723-n`: an offset in WordNet's files, and a part of speech."""

import re

# At the end of a text, as in `omw-en31-02086723-n` or `dog [02086723-n]`.
_ID = re.compile(r"(?<!\d)(\d{8})-([nvasr])\]?$")


def id_ending(text: str) -> str | None:
    """The id that the text ends with. A satellite adjective, `s`, counts as any other adjective."""
    found = _ID.search(text)
    return f"{found[1]}-{found[2].replace('s', 'a')}" if found else None

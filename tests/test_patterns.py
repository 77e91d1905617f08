"""Regular expressions must match alike on every supported Python."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
# A closing parenthesis that is not escaped, a quantifier and a plus.
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\) ?(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_repeated_possessively():
    """Before 3.11.5, `(?:ab)*+` can keep part of a failed round. `(?>(?:ab)*)` is right everywhere."""
    files = [
        path for folder in ("src", "pipeline", "workers", "models") for path in (ROOT / folder).rglob("*.py")
    ]
    assert len(files) > 100
    assert [path for path in files if POSSESSIVE_GROUP.search(path.read_text(encoding="utf-8"))] == []

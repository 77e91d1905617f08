"""Keeps a cell text, where a spreadsheet would run it as a formula."""

# In either width.
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")


def guarded(cell: str) -> str:
    """With an apostrophe first, if it opens as a formula does."""
    return "'" + cell if _is_formula(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: str) -> bool:
    return cell.lstrip().startswith(_FORMULA_SIGNS)

"""The names of the grammatical relations: in a query, and in plain words."""

AND_OR = "and/or"
PREPOSITION = "prep:"
NEGATED = "not:"
# In an index, this ends the name of a relation as its dependent has it.
INVERSE = "<"

# As the head's sketch and the dependent's have them.
_PLAIN = {
    "object": ("objects", "object of"),
    "subject": ("subjects", "subject of"),
    "modifier": ("modifiers", "modifies"),
    "predicate": ("described as", "describes"),
    AND_OR: (AND_OR, AND_OR),
    "possessor": ("possessors", "possessor of"),
    "indirect_object": ("indirect objects", "indirect object of"),
}


def inverse(name: str) -> str:
    """The name in an index of the same relation, seen from its other end."""
    if name == AND_OR:
        return name
    return name.removesuffix(INVERSE) if name.endswith(INVERSE) else name + INVERSE


def plain_name(name: str) -> str:
    """Such as "object of", "with …" or "objects (negated)"."""
    is_inverse, bare = name.endswith(INVERSE), name.removesuffix(INVERSE).removeprefix(NEGATED)
    preposition = bare.removeprefix(PREPOSITION)
    plain = _PLAIN.get(bare, (f"{preposition} …", f"… {preposition}"))[is_inverse]
    return f"{plain} (negated)" if name.startswith(NEGATED) else plain

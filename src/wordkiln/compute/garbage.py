"""Python's garbage collector, in the processes that are wordkiln's own."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_seldom() -> None:
    """At the usual rate, a fifth of an import goes on looking for garbage."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)

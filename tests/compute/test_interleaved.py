"""Generators that are run side by side."""

import itertools
import threading

import pytest

from wordkiln.compute.threads import interleaved


def test_generators_run_at_the_same_time_and_each_keeps_its_order():
    together = threading.Barrier(3, timeout=30)

    def numbers(name):
        together.wait()
        yield from ((name, number) for number in range(50))

    items = list(interleaved([numbers(name) for name in "abcdef"], threads=3, ahead=2))
    assert sorted(items, key=lambda item: item[0]) == list(itertools.product("abcdef", range(50)))


def test_an_error_follows_its_generators_items_and_stops_the_others():
    closed = threading.Event()
    started = threading.Event()

    def endless():
        try:
            started.set()
            yield from itertools.repeat("more")
        finally:
            closed.set()

    def failing():
        started.wait(30)
        yield "last"
        raise ValueError("damaged")

    items = []
    with pytest.raises(ValueError, match="damaged"):
        items.extend(interleaved([endless(), failing()], threads=2, ahead=2))
    assert "last" in items
    assert closed.is_set()

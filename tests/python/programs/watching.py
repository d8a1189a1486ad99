"""For tests that run with gpublas enabled, and offload forced onto the mock."""

import collections
import contextlib

import gpublas


def totals():
    counts = collections.Counter()
    for row in gpublas.summary():
        counts[row["routine"], row["route"]] += row["calls"]
    return counts


@contextlib.contextmanager
def watching():
    """Gives a dict that, afterwards, has the block's calls by routine and route."""
    calls, before = {}, totals()
    yield calls
    calls.update(totals() - before)


@contextlib.contextmanager
def disabled():
    gpublas.disable()
    try:
        yield
    finally:
        gpublas.enable()

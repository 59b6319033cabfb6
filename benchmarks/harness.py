"""Time our code beside its peers, after checking that all give the same numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

LEAST_SECONDS = 2  # for each case: a few timings of a millisecond are mostly chance


@dataclass
class Case:
    """One piece of work. Each callable does all of it and returns an array to compare."""

    work: str
    target: float  # how many times faster than the fastest peer we aim to be
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    tolerance: float = 1e-9
    # For work whose two sides cannot return the same array: raises unless they agree.
    check: Callable[[Any, Any], None] | None = None


def _timed(work: Callable[[], Any]) -> tuple[float, np.ndarray]:
    start = perf_counter()
    result = np.asarray(work())  # also waits for JAX
    return perf_counter() - start, result


def measure(case: Case, rounds: int = 7) -> list[dict[str, Any]]:
    """A row for each peer, fastest first. The sides take turns, so all meet the same machine."""
    sides = {"ours": case.ours} | case.peers
    first = {name: _timed(work) for name, work in sides.items()}
    ours = first["ours"][1]
    for name in case.peers:
        if case.check:
            case.check(ours, first[name][1])
        else:
            np.testing.assert_allclose(ours, first[name][1], 0, case.tolerance, err_msg=name)
    turns: list[list[float]] = []
    while len(turns) < rounds or np.sum(turns) < LEAST_SECONDS:
        turns.append([_timed(work)[0] for work in sides.values()])
    seconds = dict(zip(sides, np.median(turns, axis=0), strict=True))
    return [
        {
            "work": case.work,
            "peer": peer,
            "ours (s)": seconds["ours"],
            "peer (s)": seconds[peer],
            "ratio": seconds[peer] / seconds["ours"],
            "target": case.target,
            "our compiling (s)": max(0, first["ours"][0] - seconds["ours"]),
            "peer's compiling (s)": max(0, first[peer][0] - seconds[peer]),
        }
        for peer in sorted(case.peers, key=seconds.__getitem__)
    ]

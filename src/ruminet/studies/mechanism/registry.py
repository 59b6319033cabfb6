"""What a hypothesis is: an entry in hypotheses.toml, a function for its measures, and a control."""

import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from ruminet.network.parameters import Specification
from ruminet.studies.claims.registry import Measure, Measures
from ruminet.studies.judging import attempt
from ruminet.studies.study import Study
from ruminet.studies.verdicts import Finding

HYPOTHESES = tomllib.loads(Path(__file__).with_name("hypotheses.toml").read_text("utf-8"))
MAIN = "H2", "H6", "H7", "H13"
UNEXPLORED = 1_000_000  # exploration used only seeds far below this
F = TypeVar("F", bound=Callable[..., Measures])

MEASURES: dict[str, Measure] = {}
CONTROLS: dict[str, Measure] = {}


def hypothesis(name: str, **control: Any) -> Callable[[F], F]:
    """Make the function below the measure of this entry. With `control`, it is its own control."""

    def register(measure: F) -> F:
        MEASURES[name], CONTROLS[name] = measure, partial(measure, **control)
        return measure

    return register


def confirming(p: Specification) -> Study:
    """The study of `p` on networks that exploration never saw: its seed is a million higher."""
    return Study(p.part(Specification).replace(seed=(p.seed + UNEXPLORED) % 2**63))


def _run(name: str, measure: Measure, study: Study) -> Finding:
    return attempt(name, measure, study, HYPOTHESES)


def finding(study: Study, name: str) -> Finding:
    return study.keep(_run, name, MEASURES[name], study)


def control_finding(study: Study, name: str) -> Finding:
    """What the same test gives when the supposed cause is taken away."""
    return study.keep(_run, name, CONTROLS[name], study)


def main_findings(study: Study) -> dict[str, Finding]:
    """The four hypotheses that make the book's argument, for a study of any specification.

    Ordinary life erases the biases of overtraining (H2). Rumination changes where the loop comes
    to rest, even amid ordinary life (H6). That lasts (H7), and an error taken after other words
    have gone undoes it (H13). Beyond `study.depressed`, they cost about 300 ordinary epochs and
    one test in each task. A `Finding` has a `verdict`, a `row`, and `checks` with each estimate
    and its range. Where there is nothing to erase or undo, its verdict is "not measured" and it
    has a `reason`. With a few dozen networks H2's intervals are wider than its range, so hold the
    estimates to the ranges.

    >>> found = main_findings(Study(Specification(networks=64)))
    >>> list(found), found["H6"].verdict
    (['H2', 'H6', 'H7', 'H13'], 'replicated')
    """
    return {name: finding(study, name) for name in MAIN}

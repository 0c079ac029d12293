"""What a proposer is given, and the small edits that several of them make."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from ..analysis.graph import Graph
from ..config.nodes import Config, as_list
from ..config.tree import parse
from ..config.walk import Keys
from ..model.behaviour import Behaviour, Step
from ..model.findings import Finding
from ..model.home import Home, Routine
from ..model.location import Location
from ..model.messages import Text
from .operations import Edit

type Conditions = list[Config]


@dataclass(frozen=True)
class FixContext:
    """One finding in its home."""

    home: Home
    graph: Graph
    finding: Finding
    say: Callable[[Text], str]
    """Gives the words for an alias."""

    @cached_property
    def behaviours(self) -> list[Behaviour]:
        """Of the finding's automations, in its order."""
        read = {each.routine: each for each in self.graph.behaviours}
        return [read[routine] for routine in self.finding.routines if routine in read]


def every(conditions: Conditions) -> Config:
    """As one condition."""
    return conditions[0] if len(conditions) == 1 else {"condition": "and", "conditions": conditions}


def some(conditions: Conditions) -> Config:
    """As one condition."""
    return conditions[0] if len(conditions) == 1 else {"condition": "or", "conditions": conditions}


def none(conditions: Conditions) -> Config:
    """As one condition."""
    if len(conditions) == 1 and conditions[0].get("condition") in ("not", "or") and len(conditions[0]) == 2:
        inner = as_list(conditions[0]["conditions"])
        return some(inner) if conditions[0]["condition"] == "not" else none(inner)
    return {"condition": "not", "conditions": conditions}


def template(test: str) -> Config:
    """A condition from an expression."""
    return {"condition": "template", "value_template": f"{{{{ {test} }}}}"}


def keys_of(location: Location) -> Keys:
    """As it is written."""
    return parse(location.routine.config).keys_of(location.path)


def by_routine(edits: Iterable[tuple[Location, Edit]]) -> dict[Routine, list[Edit]]:
    """As a proposal holds them, each once."""
    found: dict[Routine, list[Edit]] = {}
    for place, edit in edits:
        own = found.setdefault(place.routine, [])
        own += [] if edit in own else [edit]
    return found


def own_step(step: Step) -> Location:
    """The automation's own, also where that only calls a script."""
    return step.caller or step.location

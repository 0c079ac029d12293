"""Defines the context that a fix is proposed in, and small helpers that build conditions and edits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from ..analysis.graph import Graph
from ..config.tree import parse
from ..config.tree_nodes import Config, as_list
from ..config.walk import Keys
from ..model.behaviour import Behaviour, Step
from ..model.findings import Finding
from ..model.home import Home
from ..model.location import Location
from ..model.messages import Text
from .operations import Edit, Edits

type Conditions = list[Config]


@dataclass(frozen=True)
class FixContext:
    """What a fix needs to propose edits: the finding, its home and that home's graph."""

    home: Home
    graph: Graph
    finding: Finding
    say: Callable[[Text], str]
    """Renders a text in the user's language, for the alias of a new step or condition."""

    @cached_property
    def behaviours(self) -> list[Behaviour]:
        """The behaviours of the finding's routines, in the finding's order."""
        read = {each.routine: each for each in self.graph.behaviours}
        return [read[routine] for routine in self.finding.routines if routine in read]


def every(conditions: Conditions) -> Config:
    """Combine conditions into one that holds when all of them do."""
    return conditions[0] if len(conditions) == 1 else {"condition": "and", "conditions": conditions}


def some(conditions: Conditions) -> Config:
    """Combine conditions into one that holds when any of them does."""
    return conditions[0] if len(conditions) == 1 else {"condition": "or", "conditions": conditions}


def none(conditions: Conditions) -> Config:
    """Combine conditions into one that holds when none of them does."""
    if len(conditions) == 1 and conditions[0].get("condition") in ("not", "or") and len(conditions[0]) == 2:
        inner = as_list(conditions[0]["conditions"])
        return some(inner) if conditions[0]["condition"] == "not" else none(inner)
    return {"condition": "not", "conditions": conditions}


def template(test: str) -> Config:
    """Return a template condition that tests a Jinja expression."""
    return {"condition": "template", "value_template": f"{{{{ {test} }}}}"}


def keys_of(location: Location) -> Keys:
    """Return the keys that lead to a location in its routine's configuration as it is written."""
    return parse(location.routine.config).keys_of(location.path)


def by_routine(edits: Iterable[tuple[Location, Edit]]) -> Edits:
    """Group edits by the routine of their location, without duplicates."""
    found: Edits = {}
    for place, edit in edits:
        own = found.setdefault(place.routine, [])
        own += [] if edit in own else [edit]
    return found


def own_location(step: Step) -> Location:
    """Return a step's location in the automation itself: for a step of a script, that of the script call."""
    return step.caller or step.location

"""What a proposer is given, and the small edits that several of them make."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..analysis.graph import Graph
from ..model.arguments import Text
from ..model.behaviour import Behaviour, Firing, Step
from ..model.findings import Finding
from ..model.home import Home, Routine
from ..model.location import Location
from ..syntax.jinja import Keys
from ..syntax.nodes import Config, as_list
from ..syntax.tree import parse
from .edits import Edit, Insert, Put, Wrap

type Conditions = list[Config]


@dataclass(frozen=True)
class Case:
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

    def argument(self, name: str, *texts: Text) -> Any:
        """The first of that name in these texts, without any quotation marks."""
        value = next((value for each in texts for key, value in each.arguments if key == name), None)
        return value.arguments[0][1] if isinstance(value, Text) and value.key == "quoted" else value

    def labelled(self, alias: Text, conditions: Conditions) -> Config:
        """All of them as one condition, which says why it is there."""
        return {"alias": self.say(alias)} | {
            key: value for key, value in every(conditions).items() if key != "alias"
        }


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


def started_by(behaviour: Behaviour, wanted: Collection[Firing], among: Sequence[Firing]) -> Conditions:
    """Tells some firings from the others. Empty if there are no others."""
    others = [each for each in among if each not in wanted]
    ids = list(dict.fromkeys(behaviour.triggers[each.index].id for each in wanted))
    if not others:
        return []
    if all(behaviour.triggers[each.index].id not in ids for each in others):
        return [{"condition": "trigger", "id": ids}]
    tests = (
        f"trigger.idx == '{each.index}'"
        + (
            f" and trigger.entity_id == '{each.subject}'"
            if any(o.index == each.index for o in others)
            else ""
        )
        for each in wanted
    )
    return [template(" or ".join(dict.fromkeys(tests)))]


def guard_step(location: Location, condition: Config) -> Edit:
    """Skips that step alone unless the condition holds. A condition as a step would end all that follows."""
    tree = parse(location.routine.config)
    block = next(
        block
        for node in tree.walk()
        for block in node.blocks.values()
        if any(each.path == location.path for each in block.nodes)
    )
    if block.nodes[-1].path == location.path and block.keys[-1] != "parallel":
        return Insert(block.keys, len(block.nodes) - 1, condition)
    test = {key: value for key, value in condition.items() if key != "alias"}
    return Wrap(keys_of(location), {"alias": condition["alias"], "if": [test]})


def guard_run(behaviour: Behaviour, condition: Config) -> Edit:
    """Adds a top-level condition."""
    tree = parse(behaviour.routine.config)
    if (block := tree.block("conditions")).keys:
        return Insert(block.keys, len(block.nodes), condition)
    actions = str(tree.block("actions").keys[0])
    return Put(("conditions" if actions == "actions" else "condition",), [condition], actions)

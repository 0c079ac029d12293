"""Each place whose text names an entity, whether or not a run could get there."""

from collections.abc import Iterator
import re
from typing import Any, NamedTuple

from ..domains.actions import ACTIONS
from ..model.arguments import Text, text
from ..model.home import Routine
from ..syntax.jinja import Keys, is_template
from ..syntax.nodes import Node
from ..syntax.tree import parse

CHANGES, TRIGGERS, READS = "changed_by", "triggers", "read_by"

_PROSE = ("description", "note")
_BOUNDS = ("above", "below", "for", "threshold")
_ACTION_KEYS = ("action", "service", "service_template", "scene")
_VARIABLES = ("trigger_variables", "variables")


class Naming(NamedTuple):
    """Where, in which part of the answer, and in what way."""

    path: str
    part: str
    way: Text


class Namings:
    """A device trigger, condition or action names an entity by its registry id."""

    def __init__(self, entity_id: str, registry_ids: list[str]) -> None:
        self._entity_id = entity_id
        self._hints = (entity_id, *registry_ids, *(["sun"] if entity_id == "sun.sun" else ()))
        names = "|".join(map(re.escape, (entity_id, *registry_ids)))
        self._pattern = re.compile(rf"(?<!\w)(?:{names})(?!\w)", re.IGNORECASE)

    def is_in(self, written: str) -> bool:
        """As a whole word."""
        return bool(self._pattern.search(written))

    def within(self, routine: Routine) -> Iterator[Naming]:
        """In reading order."""
        whole = repr((routine.config, routine.inputs and routine.inputs.given)).lower()
        if not any(hint in whole for hint in self._hints):
            return
        found = list(self._below(parse(routine.config), disabled=False))
        yield from found
        if not found and routine.inputs and any(self._places(dict(routine.inputs.given), (), ())):
            yield Naming("", READS, text("use_input"))

    def _below(self, node: Node, *, disabled: bool) -> Iterator[Naming]:
        disabled = disabled or node.config.get("enabled") is False
        blocks = [block.keys[len(node.keys) :] for block in node.blocks.values()]
        places = list(self._places(node.config, (), blocks))
        if self._entity_id == "sun.sun" and node.kind.partition(".")[0] == "sun":
            places.append((("entity_id",), ""))
        for keys, written in places:
            path, part, way = _naming(node, keys, written)
            yield Naming(path, READS, text("use_disabled")) if disabled else Naming(path, part, way)
        for block in node.blocks.values():
            for inner in block.nodes:
                yield from self._below(inner, disabled=disabled)

    def _places(self, value: Any, keys: Keys, blocks: Any) -> Iterator[tuple[Keys, str]]:
        if isinstance(value, str) and self.is_in(value):
            yield keys, value
        elif isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                # In a call's data, a description is a value like any other.
                is_prose = key in _PROSE and (not keys or keys[0] == "fields")
                if not is_prose and (*keys, key) not in blocks:
                    yield from self._places(key, (*keys, key), ())
                    yield from self._places(item, (*keys, key), blocks)


def _naming(node: Node, keys: Keys, written: str) -> Naming:
    path = node.path
    if keys[0] == "alias":
        return Naming(path, READS, text("use_alias"))
    if keys[0] in _VARIABLES:
        return Naming(path or str(keys[0]), READS, text("use_variable"))
    if any(key in _BOUNDS for key in keys) and node.role in ("trigger", "condition"):
        return Naming(path, READS, text("use_bound"))
    if "/wait_for_trigger/" in path or keys[0] == "wait_template":
        return Naming(path, READS, text("use_waits"))
    if node.role == "trigger":
        return Naming(path, TRIGGERS, text("use_trigger"))
    if node.role == "condition":
        return Naming(path, READS, text("use_tests"))
    return _in_a_step(node, keys, written) if node.role == "step" else Naming(path, READS, text("use_other"))


def _in_a_step(node: Node, keys: Keys, written: str) -> Naming:
    path, config = node.path, node.config
    action = next((str(config[key]) for key in _ACTION_KEYS[:3] if key in config), None)
    aimed = not is_template(written) and keys[: 2 if keys[0] in ("data", "data_template") else 1][-1] in (
        "entity_id",
        "target",
    )
    if keys[0] in _ACTION_KEYS and not is_template(written):
        return Naming(path, CHANGES, text("deed_activates_it" if keys[0] == "scene" else "deed_runs_it"))
    if action is None:
        return Naming(path, CHANGES if aimed else READS, text("use_device_action" if aimed else "use_other"))
    if not aimed:
        return Naming(path, READS, text("use_data", action=action))
    domain, _, name = action.partition(".")
    # What such an action does to it would have been read from the step.
    if name in ACTIONS.get(domain, ()):
        return Naming(path, READS, text("use_in_vain", action=action))
    return Naming(path, CHANGES, text("use_target", action=action))

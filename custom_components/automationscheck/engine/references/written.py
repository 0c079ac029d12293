"""Finds each place where a routine's text names an entity, whether or not a run can get there."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..config.entity_ids import pattern_for
from ..config.jinja import is_template
from ..config.key_spellings import ACTION_KEYS, DATA_KEYS, VARIABLE_KEYS, action_of
from ..config.tree import parse
from ..config.tree_nodes import Node
from ..config.walk import Keys
from ..domains.actions import ACTIONS
from ..model.home import Routine
from ..model.messages import Text, text
from .names import texts

CHANGES, TRIGGERS, READS = "changed_by", "triggers", "read_by"

_BOUNDS = ("above", "below", "for", "threshold")


class WrittenReference(NamedTuple):
    """A place that names the entity: its path, its section of the explanation, and its wording."""

    path: str
    section: str
    wording: Text


class WrittenReferences:
    """Searches configuration for an entity's id, and for the registry ids that device automations use."""

    def __init__(self, spellings: list[str]) -> None:
        self._entity_id, self._pattern = spellings[0], pattern_for(spellings)

    def within(self, routine: Routine) -> Iterator[WrittenReference]:
        """Yield each reference to the entity in a routine, in the order in which they are written."""
        return self._below(parse(routine.config), disabled=False)

    def _below(self, node: Node, *, disabled: bool) -> Iterator[WrittenReference]:
        disabled = disabled or node.config.get("enabled") is False
        blocks = [block.keys[len(node.keys) :] for block in node.blocks.values()]
        places = list(self._places(node.config, blocks))
        if self._entity_id == "sun.sun" and node.kind.partition(".")[0] == "sun":
            places.append((("entity_id",), ""))
        for keys, written in places:
            path = node.path or (str(keys[0]) if keys[0] in VARIABLE_KEYS else "")
            section, wording = (READS, text("use_disabled")) if disabled else _classify(node, keys, written)
            yield WrittenReference(path, section, wording)
        for block in node.blocks.values():
            for inner in block.nodes:
                yield from self._below(inner, disabled=disabled)

    def _places(self, config: Any, blocks: list[Keys]) -> Iterator[tuple[Keys, str]]:
        return (each for each in texts(config, blocks) if self._pattern.search(each[1]))


def _classify(node: Node, keys: Keys, written: str) -> tuple[str, Text]:
    """Return the section of the explanation that a reference belongs in, and the reference's wording."""
    if keys[0] in VARIABLE_KEYS:
        return READS, text("use_variable")
    if any(key in _BOUNDS for key in keys) and node.role in ("trigger", "condition"):
        return READS, text("use_bound")
    if "/wait_for_trigger/" in node.path or keys[0] == "wait_template":
        return READS, text("use_waits")
    if node.role == "trigger":
        return TRIGGERS, text("use_trigger")
    if node.role == "condition":
        return READS, text("use_tests")
    return _classify_in_step(node, keys, written) if node.role == "step" else (READS, text("use_other"))


def _classify_in_step(node: Node, keys: Keys, written: str) -> tuple[str, Text]:
    action, key = action_of(node.config), keys[: 2 if keys[0] in DATA_KEYS else 1][-1]
    is_target = not is_template(written) and key in ("entity_id", "target")
    if keys[0] in (*ACTION_KEYS, "scene") and not is_template(written):
        return CHANGES, text("deed_activates_it" if keys[0] == "scene" else "deed_runs_it")
    if action is None:
        return (CHANGES, text("use_device_action")) if is_target else (READS, text("use_other"))
    if not is_target:
        return READS, text("use_data", action=action)
    domain, _, name = str(action).partition(".")
    # If a known action changed the entity, that would already be among the resolved references.
    if name in ACTIONS.get(domain, ()):
        return READS, text("use_in_vain", action=action)
    return CHANGES, text("use_target", action=action)

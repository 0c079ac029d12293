"""Finds each place where a routine's text names an entity, whether or not a run can get there."""

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from ..config.entity_ids import pattern_for
from ..config.jinja import is_template
from ..config.key_spellings import ACTION_KEYS, DATA_KEYS, LABEL_KEYS, VARIABLE_KEYS, action_of
from ..config.tree import parse
from ..config.tree_nodes import Node
from ..config.walk import Keys, walk
from ..domains.actions import ACTIONS
from ..model.home import Routine
from ..model.messages import Text, text

CHANGES, TRIGGERS, READS = "changed_by", "triggers", "read_by"

_BOUNDS = ("above", "below", "for", "threshold")


class WrittenReference(NamedTuple):
    """A place that names the entity: its path, its section of the explanation, and its wording."""

    path: str
    section: str
    wording: Text


class WrittenReferences:
    """Searches configuration for an entity's id, and for the registry ids that device automations use."""

    def __init__(self, entity_id: str, registry_ids: list[str]) -> None:
        self._entity_id = entity_id
        self._hints = (entity_id, *registry_ids, *(["sun"] if entity_id == "sun.sun" else ()))
        self._pattern = pattern_for((entity_id, *registry_ids))

    def is_in(self, written: str) -> bool:
        """Whether a text contains one of the entity's ids as a whole word."""
        return bool(self._pattern.search(written))

    def within(self, routine: Routine) -> Iterator[WrittenReference]:
        """Yield each reference to the entity in a routine, in the order in which they are written."""
        whole = repr((routine.config, routine.inputs and routine.inputs.given)).lower()
        if not any(hint in whole for hint in self._hints):
            return
        found = list(self._below(parse(routine.config), disabled=False))
        yield from found
        if not found and routine.inputs and any(self._places(dict(routine.inputs.given))):
            yield WrittenReference("", READS, text("use_input"))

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

    def _places(self, config: Any, blocks: Container[Keys] = ()) -> Iterator[tuple[Keys, str]]:
        def skip(keys: Keys) -> bool:
            # In a call's data, a description is a value like any other. An alias is listed as what it is.
            is_label = keys[-1] in LABEL_KEYS and keys[-1] != "alias"
            return (is_label and (not keys[1:] or keys[0] == "fields")) or keys in blocks

        for keys, value in walk(config, skip=skip):
            texts = (each for each in (*keys[-1:], value) if isinstance(each, str))
            yield from ((keys, each) for each in texts if self.is_in(each))


def _classify(node: Node, keys: Keys, written: str) -> tuple[str, Text]:
    """Return the section of the explanation that a reference belongs in, and the reference's wording."""
    if keys[0] == "alias":
        return READS, text("use_alias")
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

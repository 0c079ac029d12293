"""Records which entities and areas a template reads, and which of them it first tests for existence."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from homeassistant.core import valid_entity_id
from jinja2 import nodes

from ...logic.formulas import STATE, TRUE, Formula
from ...logic.value_sets import DOWN
from ...model.catalog import Catalog
from ...model.findings import Severity
from ...model.home import LISTING_FUNCTIONS
from ...model.messages import TemplateExcerpt
from ..evaluate.home_functions import READING
from ..evaluate.symbols import Handle, Ref, options
from .inspector import BROKEN, Inspector
from .missing_attributes import is_unusual, missing_attribute

_LOOKING_UP = frozenset({*READING, "state_attr_translated", "state_translated"})
_FINDING = frozenset(f"{kind}_{key}" for kind in ("area", "floor", "label") for key in ("id", "name"))


def note_call(inspector: Inspector, name: str, args: list[Any]) -> None:
    """Record the entities that a call such as `states` or `expand` reads. A filter's subject is `args[0]`."""
    if name in ("map", "reject", "select") and len(args) > 1 and isinstance(args[1], str):
        name, args = args[1], [args[0], *args[2:]]
    if name != "expand" and (name not in _LOOKING_UP or not args):
        return
    for guard, entity_id in _ids(args if name == "expand" else args[0]):
        inspector.refer("entity_id", entity_id, guard)
        if name == "has_value":
            inspector.notes.existence_tested[entity_id] = None
        elif name == "is_state" and len(args) > 1 and _names_down(args[1]):
            inspector.notes.existence_tested.setdefault(entity_id, Severity.NOTE)


def note_listing(inspector: Inspector, name: str, item: Any) -> None:
    """Record the literal area, floor, label or device that a function lists or looks up."""
    # A computed name is not recorded, since it may well name nothing at times.
    if name in LISTING_FUNCTIONS and item and isinstance(item, str):
        inspector.refer(LISTING_FUNCTIONS[name], item)
    elif name in _FINDING:
        inspector.notes.existence_tested[item] = None


def note_state(inspector: Inspector, value: Any) -> None:
    """Record the entity that an expression such as `states.light.hall` refers to."""
    for guard, option in options(value):
        if isinstance(option, Handle) and option.kind == "state" and valid_entity_id(option.name):
            inspector.refer("entity_id", option.name, guard)


def note_test(inspector: Inspector, value: Any) -> None:
    """Record that the template tests whether a state object exists."""
    for _, option in options(value):
        if isinstance(option, Handle) and option.kind == "state":
            inspector.notes.existence_tested[option.name] = None


def note_comparison(inspector: Inspector, name: str, left: Any, right: Any) -> None:
    """Record a comparison that may test whether an entity exists, such as with None or "unknown"."""
    if right is None:
        note_test(inspector, left)
    elif isinstance(left, Ref) and left.var.attribute == STATE and _names_down(right):
        inspector.notes.existence_tested.setdefault(left.var.entity, Severity.NOTE)
    elif name == "in" and isinstance(left, str):
        inspector.notes.existence_tested[left] = None


def _names_down(states: Any) -> bool:
    return any(state in DOWN for state in (states if isinstance(states, (list, tuple)) else [states]))


def _ids(value: Any, outer: Formula = TRUE) -> Iterator[tuple[Formula, str]]:
    for guard, option in options(value):
        if isinstance(option, (list, tuple)):
            for item in option:
                yield from _ids(item, outer & guard)
        elif isinstance(option, str) and valid_entity_id(option := option.lower()):
            yield outer & guard, option


def note_attribute(
    inspector: Inspector, catalog: Catalog, node: nodes.Node, owners: Any, attribute: Any, *, named: bool
) -> None:
    """Record an attribute that none of the entities ever has. `named` says that the entity is written out."""
    entity_ids = [each.name if isinstance(each, Handle) else each for _, each in options(owners)]
    flaws = [
        missing_attribute(catalog, each.lower(), attribute) if isinstance(each, str) else None
        for each in (entity_ids if isinstance(attribute, str) else [None])
    ]
    if None in flaws or not (flaw := flaws[0]):
        inspector.notes.varied.add(id(node))
        return
    excerpt = TemplateExcerpt(inspector.template, node.lineno or 1, attribute)
    # A template that serves several entities may ask for an attribute that only some of them have.
    flaw = replace(flaw, excerpt=excerpt, inside=inspector.path, fragile=not named)
    if is_unusual(entity_ids[0], attribute):
        # The mistake is in the template, and not in how this entity is defined.
        details = {"template": inspector.template, "reason": flaw.reason}
        flaw = replace(flaw, type=BROKEN, subject=inspector.template, details=details)
    inspector.notes.flaws.append((flaw, id(node)))

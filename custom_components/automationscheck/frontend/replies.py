"""What the card is sent, cut to a bounded size. All of it is worked out in the executor."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from typing import TYPE_CHECKING, Any

from ..present.repair_text import paths_by_routine, place, shorten
from ..runtime.worker import engine_time

if TYPE_CHECKING:
    from ..engine.analysis.explanation import Entry, Some
    from ..engine.model.findings import Finding, Hop, Report
    from ..engine.model.home import Home, Routine

MAX_FINDINGS = 100
"""Of each severity, and of the ignored."""
MAX_ITEMS = 30
MAX_HOPS = 40
_MAX_ROUTES = 2
_MAX_NAMES = 3
_MAX_PLACES = 5
_MAX_NAME = 160
_MAX_TEXT = 2000


def overview(report: Report, ignored: Container[str]) -> dict[str, Any]:
    """The headline of each finding, and what was and was not checked."""
    groups: dict[str, list[Finding]] = {"error": [], "warning": [], "note": [], "ignored": []}
    for finding in report.findings:
        groups["ignored" if finding.id in ignored else finding.severity].append(finding)
    return {
        "groups": {name: _some(findings, MAX_FINDINGS, _headline) for name, findings in groups.items()},
        "checked": report.checked,
        "skipped": _some(
            report.skipped,
            MAX_ITEMS,
            lambda skip: _named(skip.name, skip.entity_id) | {"reason": shorten(skip.reason, 2 * _MAX_NAME)},
        ),
        "unresolved_steps": sum(report.unresolved.values()),
        "unresolved": _some(
            list(report.unresolved),
            MAX_ITEMS,
            lambda routine: _named(routine.name, routine.entity_id) | {"steps": report.unresolved[routine]},
        ),
    }


def details(report: Report, finding_id: str) -> dict[str, Any] | None:
    """An opened finding."""
    finding = next((finding for finding in report.findings if finding.id == finding_id), None)
    if finding is None:
        return None
    paths = paths_by_routine(finding)

    def places(routine: Routine) -> dict[str, Any]:
        steps = _some(paths[routine], _MAX_PLACES, lambda path: shorten(place(path), _MAX_NAME))
        blueprint = routine.blueprint and shorten(routine.blueprint, _MAX_NAME)
        return _named(routine.name, routine.entity_id) | {"steps": steps, "blueprint": blueprint}

    return {
        "message": shorten(finding.message, _MAX_TEXT),
        "fix": shorten(finding.fix, _MAX_TEXT),
        "routes": [_route(route) for route in finding.routes[:_MAX_ROUTES]],
        "places": _some(list(paths), MAX_ITEMS, places),
    }


def explanation(home: Home, entity_id: str, include_disabled: bool) -> dict[str, Any]:
    """What changes an entity and what reacts to it."""
    from ..engine.analysis.explanation import explain

    with engine_time():
        found = explain(home, entity_id, include_disabled=include_disabled)
    return {
        "changed_by": _whole(found.changed_by, _entry),
        "follows": _whole(found.follows),
        "starts": _whole(found.starts, _entry),
        "tested_by": _whole(found.tested_by),
        "unresolved": found.unresolved,
        "skipped": found.skipped,
        "disabled": 0 if include_disabled else sum(not routine.enabled for routine in home.automations),
        "names": found.names,
    }


def _some[T](items: Sequence[T], limit: int, shape: Callable[[T], object]) -> dict[str, Any]:
    return {"items": [shape(item) for item in items[:limit]], "more": max(len(items) - limit, 0)}


def _whole[T](some: Some[T], shape: Callable[[T], object] = str) -> dict[str, Any]:
    return {"items": [shape(item) for item in some.items], "more": some.more}


def _named(name: str, entity_id: str | None) -> dict[str, Any]:
    return {"name": shorten(name, _MAX_NAME), "entity_id": entity_id}


def _headline(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "type": finding.type,
        "severity": finding.severity.value,
        "names": _some(finding.routines, _MAX_NAMES, lambda routine: shorten(routine.name, _MAX_NAME)),
    }


def _route(route: Sequence[Hop]) -> list[dict[str, Any]]:
    hops = [
        _named(hop.label, hop.entity_id) | {"kind": hop.kind, "value": shorten(hop.value or "", _MAX_NAME)}
        for hop in route
    ]
    if len(hops) > MAX_HOPS:
        # Both ends stay, as that is where a cycle closes and a clash happens.
        left_out = slice(MAX_HOPS // 2, -MAX_HOPS // 2 + 1)
        hops[left_out] = [_named(f"{len(hops[left_out]):,} more stops", None) | {"kind": "gap", "value": ""}]
    return hops


def _entry(entry: Entry) -> dict[str, Any]:
    return {
        "entity_id": entry.entity_id,
        "when": _whole(entry.when),
        "condition": shorten(entry.condition, 3 * _MAX_NAME),
        "does": _whole(entry.does),
        "via": entry.via,
    }

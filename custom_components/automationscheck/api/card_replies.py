"""What the card is sent, cut to a bounded size. All of it is worked out in the executor."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

from ..render.finding import RenderedFinding, RenderedLocation, RenderedNode
from ..render.report import RenderedReport, RenderedSkip
from ..render.rich_text import Spans, shorten
from ..render.translations import catalogue, spoken

MAX_FINDINGS = 100
"""Of each severity, and of the ignored."""
MAX_ITEMS = 30
_MAX_NAMES = 3
_MAX_NAME = 160
_CARD = "card_"


def texts(language: str) -> dict[str, Any]:
    """The card's part of the catalogue."""
    own = {
        key.removeprefix(_CARD): text for key, text in catalogue(language).items() if key.startswith(_CARD)
    }
    return {"language": spoken(language), "texts": own}


def overview(report: RenderedReport, ignored: Container[str]) -> dict[str, Any]:
    """The headline of each finding, and what was and was not checked."""
    groups: dict[str, list[RenderedFinding]] = {"error": [], "warning": [], "note": [], "ignored": []}
    for told in report.findings:
        groups["ignored" if told.id in ignored else told.finding.severity].append(told)
    return {
        "language": spoken(report.language),
        "groups": {name: _some(findings, MAX_FINDINGS, _headline) for name, findings in groups.items()},
        "checked": report.checked,
        "skipped": _some(report.skipped, MAX_ITEMS, _gap),
        "partly_checked": _some(report.partly_checked, MAX_ITEMS, _gap),
        "unresolved_steps": report.unresolved_steps,
        "unresolved": _some(report.unresolved, MAX_ITEMS, _gap),
        "links": _links(
            gap
            for gaps in (report.skipped, report.partly_checked, report.unresolved)
            for gap in gaps[:MAX_ITEMS]
        ),
    }


def details(report: RenderedReport, finding_id: str) -> dict[str, Any] | None:
    """An opened finding."""
    if (told := report.find(finding_id)) is None:
        return None
    (places, more), routes = told.places(MAX_ITEMS), told.routes()
    return {
        "message": told.message,
        "evidence": _spans(told.evidence()),
        "passages": [
            {"spans": _spans(each.spans), "items": list(map(_spans, each.items)), "ordered": each.ordered}
            for each in told.passages(with_timeline=False)
        ],
        "timeline": [{"time": time, "spans": _spans(spans)} for time, spans in told.moments()],
        "fix": told.fix,
        "fixable": told.finding.type in report.fixable and not told.finding.observed,
        "routes": [[stop._asdict() for stop in route] for route in routes],
        "places": {"items": list(map(_place, places)), "more": more},
        "links": _links((*places, *(stop for route in routes for stop in route))),
    }


def _some[T](items: Sequence[T], limit: int, shape: Callable[[T], object]) -> dict[str, Any]:
    return {"items": [shape(item) for item in items[:limit]], "more": max(len(items) - limit, 0)}


def _links(things: Iterable[RenderedSkip | RenderedLocation | RenderedNode]) -> dict[str, str]:
    return {thing.entity_id: thing.link for thing in things if thing.entity_id and thing.link}


def _spans(spans: Spans) -> list[dict[str, Any]]:
    return [span._asdict() for span in spans]


def _gap(gap: RenderedSkip) -> dict[str, Any]:
    return {
        "name": shorten(gap.name, _MAX_NAME),
        "entity_id": gap.entity_id,
        "reason": shorten(gap.reason, 2 * _MAX_NAME),
        "steps": gap.steps,
    }


def _headline(told: RenderedFinding) -> dict[str, Any]:
    finding = told.finding
    return {
        "id": finding.id,
        "type": finding.type,
        "severity": finding.severity.value,
        "title": told.title,
        "seen": finding.seen.times if finding.seen else 0,
        "names": _some(finding.routines, _MAX_NAMES, lambda routine: shorten(told.name(routine), _MAX_NAME)),
    }


def _place(place: RenderedLocation) -> dict[str, Any]:
    return {
        "name": shorten(place.name, _MAX_NAME),
        "entity_id": place.entity_id,
        "steps": {"items": place.steps, "more": place.more_steps},
        "blueprint": place.blueprint and shorten(place.blueprint, _MAX_NAME),
        "line": _spans(place.line),
    }

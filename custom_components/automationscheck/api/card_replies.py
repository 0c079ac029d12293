"""Builds the replies for the dashboard card and the page. They run in the executor."""

from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any

from ..engine.references.names import names_in
from ..render.finding import RenderedFinding, RenderedLocation, RenderedNode
from ..render.report import RenderedReport, RenderedSkip
from ..render.rich_text import Spans, shorten
from ..render.translations import load_translations, supported_language
from ..runtime.rule_upkeep import can_be_an_exception

MAX_FINDINGS = 100
"""The most findings that the card is sent for each severity, and for the ignored ones."""
MAX_ITEMS = 30
_MAX_NAMES = 3
_MAX_NAME = 160
_CARD = "card_"


def texts(language: str) -> dict[str, Any]:
    """Return the card's translated texts, and the language that they are in."""
    translations = load_translations(language).items()
    own = {key.removeprefix(_CARD): text for key, text in translations if key.startswith(_CARD)}
    return {"language": supported_language(language), "texts": own}


def overview(report: RenderedReport, ignored: Container[str], for_the_page: bool) -> dict[str, Any]:
    """Return the findings' headlines, and what was and was not checked. The page gets all, to filter them."""
    most, shape = (len(report.findings), _searchable) if for_the_page else (MAX_FINDINGS, _headline)
    groups: dict[str, list[RenderedFinding]] = {"error": [], "warning": [], "note": [], "ignored": []}
    for rendered in report.findings:
        groups["ignored" if rendered.id in ignored else rendered.finding.severity].append(rendered)
    skip_lists = (report.skipped, report.partly_checked, report.unresolved)
    return {
        "language": supported_language(report.language),
        "groups": {name: _truncated(findings, most, shape) for name, findings in groups.items()},
        "checked": report.checked,
        "skipped": _truncated(report.skipped, MAX_ITEMS, _skip),
        "partly_checked": _truncated(report.partly_checked, MAX_ITEMS, _skip),
        "unresolved_steps": report.unresolved_steps,
        "unresolved": _truncated(report.unresolved, MAX_ITEMS, _skip),
        "links": _links(skip for skips in skip_lists for skip in skips[:MAX_ITEMS]),
    }


def details(report: RenderedReport, finding_id: str) -> dict[str, Any] | None:
    """Return all that the card shows for an expanded finding, or None if no finding has this id."""
    if (rendered := report.find(finding_id)) is None:
        return None
    (places, more), routes = rendered.places(MAX_ITEMS), rendered.routes()
    return {
        "message": rendered.message,
        "evidence": _spans(rendered.evidence()),
        "passages": [
            {"spans": _spans(each.spans), "items": list(map(_spans, each.items)), "ordered": each.ordered}
            for each in rendered.passages(with_timeline=False)
        ],
        "timeline": [{"time": time, "spans": _spans(spans)} for time, spans in rendered.moments()],
        "fix": rendered.fix,
        "fixable": rendered.finding.type in report.fixable and not rendered.finding.observed,
        "routes": [[node._asdict() for node in route] for route in routes],
        "places": {"items": list(map(_place, places)), "more": more},
        "links": _links((*places, *(node for route in routes for node in route))),
    }


def _truncated[T](items: Sequence[T], limit: int, shape: Callable[[T], object]) -> dict[str, Any]:
    return {"items": [shape(item) for item in items[:limit]], "more": max(len(items) - limit, 0)}


def _links(things: Iterable[RenderedSkip | RenderedLocation | RenderedNode]) -> dict[str, str]:
    return {thing.entity_id: thing.link for thing in things if thing.entity_id and thing.link}


def _spans(spans: Spans) -> list[dict[str, Any]]:
    return [span._asdict() for span in spans]


def _skip(skip: RenderedSkip) -> dict[str, Any]:
    return {
        "name": shorten(skip.name, _MAX_NAME),
        "entity_id": skip.entity_id,
        "reason": shorten(skip.reason, 2 * _MAX_NAME),
        "steps": skip.steps,
    }


def _headline(rendered: RenderedFinding) -> dict[str, Any]:
    finding = rendered.finding
    return {
        "id": finding.id,
        "type": finding.type,
        "severity": finding.severity.value,
        "title": rendered.title,
        "seen": finding.seen.times if finding.seen else 0,
        "names": _truncated(
            finding.routines or finding.sources,
            _MAX_NAMES,
            lambda routine: shorten(rendered.name(routine), _MAX_NAME),
        ),
    }


def _searchable(rendered: RenderedFinding) -> dict[str, Any]:
    """Return a headline with the entities that the finding is about, or else with all that it names."""
    finding, redactor = rendered.finding, rendered.words.redactor
    sources = [each.entity_id for each in finding.sources]
    on_the_way = {node.entity_id or "" for route in finding.routes for node in route}
    about = on_the_way.union(finding.extent.entities).difference(sources, [""]) or {
        name for each in finding.routines for name in names_in(each.config)
    }
    known = filter(rendered.words.names.catalog.knows, (*sources, *sorted(about)))
    safe = [each for each in known if redactor.name(each) == each and not redactor.entity(each)]
    return _headline(rendered) | {
        "entity_ids": safe[:MAX_FINDINGS],
        "can_be_excepted": can_be_an_exception(finding),
    }


def _place(place: RenderedLocation) -> dict[str, Any]:
    return {
        "name": shorten(place.name, _MAX_NAME),
        "entity_id": place.entity_id,
        "steps": {"items": place.steps, "more": place.more_steps},
        "blueprint": place.blueprint and shorten(place.blueprint, _MAX_NAME),
        "line": _spans(place.line),
    }

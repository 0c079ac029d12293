"""An entity, device, area, floor, label or action is named that the home does not have."""

from collections.abc import Iterator
from dataclasses import replace

from ...analysis.flaw_findings import flaw_findings, softened
from ...analysis.graph import Graph
from ...analysis.occurrences import Occurrence, occurrences
from ...domains.states import domain_of
from ...model.arguments import Named, Text, quoted, text
from ...model.findings import Extent, Finding, paragraph
from ...model.inventory import ACTION
from ...near_matches import LOOSE, nearest
from ..declaration import Check

_TYPES = ("unknown_entity", "unknown_target", "unknown_action")
# Each is compared with all that the home has.
_SUGGESTED = 100


def _findings(graph: Graph, found: list[Occurrence]) -> Iterator[Finding]:
    for kind in _TYPES:
        own = [each for each in found if each.sighting.flaw.type == kind]
        refine = _entity if kind == "unknown_entity" else None
        first = set(sorted({each.sighting.flaw.subject for each in own})[:_SUGGESTED])
        told = _told_by_spook(graph, own)
        for finding in flaw_findings(graph, own, refine, everywhere=True):
            wanted = finding.subject in first and not finding.details["suggestion"]
            whole = graph.finding(_with_suggestion, finding) if wanted else finding
            yield graph.finding(_softened, whole) if finding.subject in told else whole


def _entity(graph: Graph, finding: Finding, occurrence: Occurrence) -> Finding:
    entity_id = finding.subject
    disabled, renamed = graph.catalog.fate(entity_id)
    finding = replace(finding, extent=Extent((entity_id,)))
    if disabled:
        return _with(finding, text("entity_disabled"), (text("entity_disabled_advice"),), None)
    if renamed:
        cause = text("entity_renamed", id=renamed, entity=Named(renamed))
        return _with(finding, cause, (text("entity_renamed_advice", id=renamed),), renamed)
    return finding


def _with(finding: Finding, cause: Text, advice: tuple[Text, ...], suggestion: str | None) -> Finding:
    first, *rest = finding.message
    message = (paragraph(first.sentences[0], cause, *first.sentences[1:]), *rest)
    return replace(
        finding, message=message, advice=advice, details={**finding.details, "suggestion": suggestion}
    )


def _with_suggestion(graph: Graph, finding: Finding) -> Finding:
    name = finding.subject
    if finding.type == "unknown_target":
        known = graph.catalog.alternatives(f"{finding.details['kind']}_id", "")
        guess = known.get(nearest(name, known) or "")
    elif finding.type == "unknown_entity" and graph.catalog.fate(name)[0]:
        return finding
    else:
        guess = _nearest_id(graph, ACTION if finding.type == "unknown_action" else "entity_id", name)
    if not guess:
        return finding
    advice = (text("did_you_mean", name=quoted(guess)), *finding.advice)
    return replace(finding, advice=advice, details={**finding.details, "suggestion": guess})


def _nearest_id(graph: Graph, kind: str, name: str) -> str | None:
    """One of its domain with nearly its name, or else one of its name in another domain."""
    domain, _, rest = name.partition(".")
    own = {each.partition(".")[2]: each for each in graph.catalog.alternatives(kind, domain)}
    namesakes = [each for each in graph.catalog.alternatives(kind, "") if each.endswith(f".{rest}")]
    if kind != ACTION and namesakes:
        return nearest(name, namesakes, 0)
    # A domain has few actions.
    if near := (nearest(rest, own, LOOSE) if kind == ACTION else nearest(rest, own)):
        return own[near]
    near = nearest(domain, map(domain_of, namesakes))
    return f"{near}.{rest}" if near else None


def _told_by_spook(graph: Graph, found: list[Occurrence]) -> set[str]:
    """What it reports in every automation and script that names it."""
    uses = {(each.sighting.location.routine.entity_id, each.sighting.flaw.subject) for each in found}
    untold = uses - graph.catalog.inventory.told_by_spook
    return {name for _, name in uses} - {name for _, name in untold}


def _softened(graph: Graph, finding: Finding) -> Finding:
    return softened(finding, text("told_by_spook"))


CHECK = Check(
    _TYPES,
    lambda graph: [each for kind in _TYPES for each in occurrences(graph, kind)],
    _findings,
    claims_never=True,
)

"""Builds one finding for each flaw, however many automations reach it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace

from ...model.facts import Fact
from ...model.findings import CommonCause, Finding, Paragraph, Severity, paragraph
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import Argument, Requirement, Text, listing, text
from ..diagrams import route_to
from ..graph import Graph
from .blueprint_blame import Responsible
from .reachability import ReachableFlaw

_MAX_REASONS = 3
_CONDITION_LISTS = ("/and", "conditions", "/if", "/not", "/or", "/until", "/while")

type Refine = Callable[[Graph, Finding, ReachableFlaw], Finding]
"""A function that adds the details of one finding type to a generic flaw finding."""


def flaw_findings(
    graph: Graph, found: Iterable[ReachableFlaw], refine: Refine | None = None, *, everywhere: bool = False
) -> Iterator[Finding]:
    """Yield a finding for each cause of these flaws. `everywhere` joins a subject across all routines."""
    groups: dict[str, dict[Hashable, list[ReachableFlaw]]] = {}
    for each in found:
        subject, owner = _cause(each, everywhere)
        groups.setdefault(subject, {}).setdefault(owner, []).append(each)
    for subject, owners in sorted(groups.items()):
        for group in owners.values():
            yield graph.finding(_finding, subject, refine, *group)


def _cause(occurrence: ReachableFlaw, everywhere: bool) -> tuple[str, Hashable]:
    routine, subject = occurrence.flaw_site.location.routine, occurrence.flaw_site.flaw.subject
    if occurrence.party is Responsible.AUTHOR:
        return f"blueprint {routine.blueprint}", None
    if everywhere:
        return subject, None
    if occurrence.party is Responsible.BLUEPRINT:
        return subject, routine.blueprint
    return (f"{routine.key} {subject}" if routine.is_script else subject), routine


def _finding(graph: Graph, subject: str, refine: Refine | None, *group: ReachableFlaw) -> Finding:
    ranked = sorted(group, key=lambda each: (each.severity.rank, each.behaviour.routine.is_script))
    worst, flaw = ranked[0], ranked[0].flaw_site.flaw
    # An automation for which the flaw is only a note is left out of another's warning.
    ranked = [each for each in ranked if each.severity is not Severity.NOTE] or ranked
    by_reason = {each.flaw_site.flaw.reason: each for each in reversed(ranked)}
    message = [part for each in list(by_reason.values())[::-1][:_MAX_REASONS] for part in _paragraphs(each)]
    foreign = worst.party is Responsible.AUTHOR
    advice = [text("foreign_advice")] if foreign else [flaw.advice] if flaw.advice else []
    if not advice or flaw.details.get("suggestion"):
        advice.append(text(f"{flaw.type}_advice"))
    routines = _routines(ranked)
    finding = Finding(
        flaw.type,
        worst.severity,
        routines,
        tuple(message),
        tuple(advice),
        tuple(dict.fromkeys(place for each in ranked for place in _places(each))),
        subject,
        {"automation": routines[0].name, "suggestion": None, **flaw.details},
        route_to(routines[0], text(f"hop_{flaw.type}")),
        facts=(flaw.fact,) if flaw.fact is not None and not foreign else (),
        cause=None if foreign else flaw.cause or _like_its_neighbours(worst, routines),
    )
    return refine(graph, finding, worst) if refine and not foreign else finding


def _like_its_neighbours(found: ReachableFlaw, routines: tuple[Routine, ...]) -> CommonCause | None:
    """Return the cause shared by the templates that fail alike in one step or list of conditions."""
    flaw, (routine, path) = found.flaw_site.flaw, found.flaw_site.location
    if not flaw.details.get("template"):
        return None
    block = path.rpartition("/")[0]
    place = block if block.endswith(_CONDITION_LISTS) else path
    return CommonCause((flaw.type, found.severity, routines, routine, place, flaw.reason.key), flaw.excerpt)


def _routines(group: list[ReachableFlaw]) -> tuple[Routine, ...]:
    """Return the automations that reach the flaw, and the scripts with it that no automation reaches."""
    automations = [each for each in group if not each.behaviour.routine.is_script]
    reached = {each.flaw_site.location.routine for each in automations}
    found = {each.behaviour.routine for each in automations}
    found |= {each.flaw_site.location.routine for each in group} - reached
    return tuple(sorted(found, key=lambda routine: routine.key))


def _places(occurrence: ReachableFlaw) -> Iterator[Location]:
    yield occurrence.flaw_site.location
    if (caller := occurrence.flaw_site.caller) and not caller.routine.is_script:
        yield caller


def _paragraphs(occurrence: ReachableFlaw) -> Iterator[Paragraph]:
    flaw, location = occurrence.flaw_site.flaw, occurrence.flaw_site.location
    where: Argument = location.routine
    if occurrence.party is not Responsible.USER:
        where = text("flaw_blueprint", blueprint=location.routine.blueprint)
    if location.path:
        where = text("flaw_place", whole=where, place=location)
    lead = text(f"{flaw.type}_lead", where=where, reason=flaw.reason, action=flaw.details.get("action"))
    yield paragraph(lead, *_situation(occurrence))
    if flaw.excerpt:
        yield paragraph(text("flaw_template"), items=[flaw.excerpt])


def _situation(occurrence: ReachableFlaw) -> Iterator[Text]:
    if occurrence.firings:
        triggers = (text("flaw_trigger", number=each.index + 1, trigger=each) for each in occurrence.firings)
        yield text("flaw_on_triggers", triggers=listing(triggers, "or"))
    if occurrence.facts:
        yield text("flaw_when", facts=listing(map(Requirement, occurrence.facts)))
    if occurrence.doubtful:
        yield text("flaw_doubtful")


def as_note(finding: Finding, reason: Text, *facts: Fact) -> Finding:
    """Return the finding downgraded to a note, with a paragraph that gives the reason."""
    message = (*finding.message, paragraph(reason))
    return replace(finding, severity=Severity.NOTE, message=message, facts=(*finding.facts, *facts))

"""Findings that only runs have shown."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from networkx.utils import UnionFind

from ..analysis.diagrams import hop_of, route_to
from ..logic.formulas import Var
from ..model.findings import DiagramNode, Extent, Finding, Severity, paragraph
from ..model.home import Routine
from ..model.location import Location
from ..model.messages import Argument, NamedTarget, RunError, Value, listing, text
from .confirmation import seen_in
from .model import FAILURES, FLAPS, RUNAWAY, Observation, Participant

type Routines = Mapping[str, Routine]
"""By key."""

TYPES = ("flapping", "failing")
"""Those that no check finds."""


def observed_findings(marks: Sequence[Observation], routines: Routines) -> Iterator[Finding]:
    """Marks are joined as the checks would have joined them, so a finding gets the same id."""
    for kind, (join, make) in _KINDS.items():
        for group in join([mark for mark in marks if mark.kind == kind]):
            yield replace(make(group, routines), seen=seen_in(group, routines), observed=True)


def _grouped(marks: list[Observation], key: Callable[[Observation], Hashable]) -> list[list[Observation]]:
    groups: dict[Hashable, list[Observation]] = {}
    for mark in sorted(marks, key=lambda mark: (mark.subject, mark.attribute, -mark.last)):
        groups.setdefault(key(mark), []).append(mark)
    return list(groups.values())


def _by_entity(marks: list[Observation]) -> list[list[Observation]]:
    return _grouped(marks, lambda mark: mark.subject)


def _by_fighters(marks: list[Observation]) -> list[list[Observation]]:
    known_clashes = {group[0].subject: _keys(group) for group in _by_entity(marks)}
    return _grouped(marks, lambda mark: known_clashes[mark.subject])


def _by_member(marks: list[Observation]) -> list[list[Observation]]:
    joined: UnionFind[str] = UnionFind()
    for mark in marks:
        joined.union(*mark.routines)
    return _grouped(marks, lambda mark: joined[mark.routines[0]] if mark.routines[1:] else mark.routines)


def _keys(marks: list[Observation]) -> tuple[str, ...]:
    return tuple(sorted({key for mark in marks for key in mark.routines}))


def _whole(marks: list[Observation], routines: Routines) -> dict[str, Any]:
    """The fields that every type fills in the same way."""
    members = tuple(routines[key] for key in _keys(marks))
    places = (Location(routines[key], path) for mark in marks for key, path in mark.places if key in routines)
    return {
        "routines": members,
        "locations": tuple(dict.fromkeys(places)) or tuple(Location(each, "") for each in members),
    }


def _conflict(marks: list[Observation], routines: Routines) -> Finding:
    mark = marks[0]
    var, entities = Var(mark.subject, mark.attribute), sorted({each.subject for each in marks})
    one = mark.shares[0]
    other = next(share for share in mark.shares if share.side != one.side)
    first, second = routines[one.key], routines[other.key]
    trigger = (
        text("trigger_changes", entity=NamedTarget(mark.cause)) if mark.cause else text("seen_one_event")
    )
    values = [_value(var, share) for share in (one, other)]
    told = {"trigger": trigger, "first": first, "second": second, "what": var}
    if one.value and other.value:
        lead = text("seen_conflict", one=values[0], other=values[1], **told)
    else:
        lead = text("seen_conflict_unnamed", **told)
    likewise = text("likewise", entities=listing(map(NamedTarget, entities[1:]))) if entities[1:] else None
    others = [routines[key] for key in _keys(marks) if key not in (one.key, other.key)]
    start = DiagramNode("trigger", text("hop_trigger", trigger=trigger), mark.cause or None)
    return Finding(
        "conflict",
        Severity.WARNING,
        message=(
            paragraph(lead, likewise, text("loop_others", automations=listing(others)) if others else None),
            paragraph(text("seen_only")),
        ),
        advice=(text("conflict_advice"),),
        subject=mark.subject,
        details={
            "entity": mark.subject,
            "entities": entities,
            "automation_a": first.name,
            "automation_b": second.name,
            "trigger": trigger,
            "situation": text("seen_situation"),
            "assumptions": [],
            "value_a": values[0],
            "value_b": values[1],
        },
        routes=tuple(
            (start, hop_of(routine), DiagramNode("entity", NamedTarget(mark.subject), mark.subject, value))
            for routine, value in zip((first, second), values, strict=True)
        ),
        extent=Extent(tuple(entities)),
        **_whole(marks, routines),
    )


def _value(var: Var, share: Participant) -> Argument:
    return Value(var, share.value) if share.value else text("value_unknown")


def _loop(marks: list[Observation], routines: Routines) -> Finding:
    whole, lap = _whole(marks, routines), [routines[key] for key in marks[0].routines]
    members = whole["routines"]
    kind = "loop" if len(members) > 1 else "self_trigger"
    chain = listing([*lap, lap[0]], "arrow", len(lap) + 1)
    return Finding(
        kind,
        Severity.ERROR,
        message=(
            paragraph(
                text(kind, automations=listing(members)), text("seen_loop", count=RUNAWAY, chain=chain)
            ),
            paragraph(text("seen_only")),
        ),
        advice=(text("loop_advice"),),
        details={"chain": chain} | ({} if len(members) > 1 else {"automation": members[0].name}),
        routes=(tuple(map(hop_of, lap)),),
        **whole,
    )


def _flapping(marks: list[Observation], routines: Routines) -> Finding:
    whole, mark = _whole(marks, routines), marks[0]
    members, var = whole["routines"], Var(mark.subject, mark.attribute)
    lead = text("flapping", automations=listing(members), what=var, count=FLAPS)
    return Finding(
        "flapping",
        Severity.WARNING,
        message=(paragraph(lead, text("flapping_cause", cause=NamedTarget(mark.cause), what=var)),),
        advice=(text("flapping_advice"),),
        subject=mark.subject,
        details={"entity": mark.subject, "automation": members[0].name},
        routes=route_to(members[0], text("hop_flapping", entity=NamedTarget(mark.subject))),
        extent=Extent((mark.subject,)),
        **whole,
    )


def _failing(marks: list[Observation], routines: Routines) -> Finding:
    whole, mark = _whole(marks, routines), marks[0]
    (routine,), place = whole["routines"], whole["locations"][0]
    reason = RunError(mark.cause, mark.complaint)
    where = text("flaw_place", whole=place.routine, place=place) if place.path else place.routine
    return Finding(
        "failing",
        Severity.WARNING,
        message=(
            paragraph(text("failing", automation=routine, count=FAILURES)),
            paragraph(text("failing_place", where=where), items=[reason]),
        ),
        advice=(text("failing_advice"),),
        details={"automation": routine.name, "reason": reason},
        routes=route_to(routine, text("hop_failing")),
        **whole,
    )


_KINDS: dict[
    str,
    tuple[
        Callable[[list[Observation]], list[list[Observation]]],
        Callable[[list[Observation], Routines], Finding],
    ],
] = {
    "conflict": (_by_fighters, _conflict),
    "loop": (_by_member, _loop),
    "flapping": (_by_entity, _flapping),
    "failing": (_by_member, _failing),
}

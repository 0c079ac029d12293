"""Builds findings for faults that were observed in real runs and that no check has found."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from networkx.utils import UnionFind

from ..analysis.diagrams import route_to, routine_node
from ..analysis.rules.findings import rule_finding
from ..logic.formulas import Var
from ..model.findings import DiagramNode, Extent, Finding, Severity, paragraph
from ..model.home import Routine
from ..model.location import Location
from ..model.messages import Argument, NamedTarget, RunError, Value, listing, text
from ..model.rules import Rule
from .confirmation import seen_in
from .model import FAILURES, FLAPS, GROWING, RUNAWAY, Observation, Participant

type Routines = Mapping[str, Routine]
"""The automations and scripts, by key."""
type _Group = list[Observation]

TYPES = ("flapping", "failing")
"""The finding types that come only from observations, and from no check."""


def observed_findings(observations: Sequence[Observation], routines: Routines) -> Iterator[Finding]:
    """Yield findings for observations, grouped as the checks would group them so that the ids match."""
    for kind, (join, make) in _KINDS.items():
        for group in join([each for each in observations if each.kind == kind]):
            yield replace(make(group, routines), seen=seen_in(group, routines), observed=True)


def observed_breach(observation: Observation, rule: Rule, routines: Routines) -> Finding:
    """Return the finding for a command that was seen to break a house rule."""
    common, entity = _common_fields([observation], routines), NamedTarget(rule.entity_id)
    (routine,) = common["routines"]
    message = paragraph(text("seen_breach", automation=routine, entity=entity, state=rule.forbidden_value))
    finding = rule_finding(rule, Severity.ERROR, (message,), common["locations"], routine)
    return replace(finding, seen=seen_in([observation], routines), observed=True)


def _grouped(observations: _Group, key: Callable[[Observation], Hashable]) -> list[_Group]:
    groups: dict[Hashable, _Group] = {}
    for observation in sorted(observations, key=lambda each: (each.subject, each.attribute, -each.last)):
        groups.setdefault(key(observation), []).append(observation)
    return list(groups.values())


def _by_entity(observations: _Group) -> list[_Group]:
    return _grouped(observations, lambda each: each.subject)


def _by_participants(observations: _Group) -> list[_Group]:
    participants = {group[0].subject: _keys(group) for group in _by_entity(observations)}
    return _grouped(observations, lambda each: participants[each.subject])


def _by_member(group: _Group) -> list[_Group]:
    joined: UnionFind[str] = UnionFind()
    for observation in group:
        joined.union(*observation.routines)
    return _grouped(group, lambda each: joined[each.routines[0]] if each.routines[1:] else each.routines)


def _keys(group: _Group) -> tuple[str, ...]:
    return tuple(sorted({key for each in group for key in each.routines}))


def _common_fields(group: _Group, routines: Routines) -> dict[str, Any]:
    """Return the `routines` and `locations` fields, which all types of finding fill in the same way."""
    members = tuple(routines[key] for key in _keys(group))
    places = (Location(routines[key], path) for each in group for key, path in each.places if key in routines)
    return {
        "routines": members,
        "locations": tuple(dict.fromkeys(places)) or tuple(Location(each, "") for each in members),
    }


def _conflict(group: _Group, routines: Routines) -> Finding:
    observation, entities = group[0], sorted({each.subject for each in group})
    entity_id, cause = observation.subject, observation.cause
    var = Var(entity_id, observation.attribute)
    one = observation.shares[0]
    other = next(participant for participant in observation.shares if participant.side != one.side)
    first, second = routines[one.key], routines[other.key]
    trigger = text("trigger_changes", entity=NamedTarget(cause)) if cause else text("seen_one_event")
    values = [_value(var, participant) for participant in (one, other)]
    arguments = {"trigger": trigger, "first": first, "second": second, "what": var}
    if one.value and other.value:
        lead = text("seen_conflict", one=values[0], other=values[1], **arguments)
    else:
        lead = text("seen_conflict_unnamed", **arguments)
    likewise = text("likewise", entities=listing(map(NamedTarget, entities[1:]))) if entities[1:] else None
    others = [routines[key] for key in _keys(group) if key not in (one.key, other.key)]
    further = text("loop_others", automations=listing(others)) if others else None
    start = DiagramNode("trigger", text("hop_trigger", trigger=trigger), cause or None)
    return Finding(
        "conflict",
        Severity.WARNING,
        message=(paragraph(lead, likewise, further), paragraph(text("seen_only"))),
        advice=(text("conflict_advice"),),
        subject=entity_id,
        details={
            "entity": entity_id,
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
            (start, routine_node(routine), DiagramNode("entity", NamedTarget(entity_id), entity_id, value))
            for routine, value in zip((first, second), values, strict=True)
        ),
        extent=Extent(tuple(entities)),
        **_common_fields(group, routines),
    )


def _value(var: Var, participant: Participant) -> Argument:
    return Value(var, participant.value) if participant.value else text("value_unknown")


def _loop(group: _Group, routines: Routines) -> Finding:
    common, cycle = _common_fields(group, routines), [routines[key] for key in group[0].routines]
    members = common["routines"]
    kind = "loop" if len(members) > 1 else "self_trigger"
    chain = listing([*cycle, cycle[0]], "arrow", len(cycle) + 1)
    lead = paragraph(text(kind, automations=listing(members)), text("seen_loop", count=RUNAWAY, chain=chain))
    return Finding(
        kind,
        Severity.ERROR,
        message=(lead, paragraph(text("seen_only"))),
        advice=(text("loop_advice"),),
        details={"chain": chain} | ({} if len(members) > 1 else {"automation": members[0].name}),
        routes=(tuple(map(routine_node, cycle)),),
        **common,
    )


def _flapping(group: _Group, routines: Routines) -> Finding:
    common, observation = _common_fields(group, routines), group[0]
    members, var = common["routines"], Var(observation.subject, observation.attribute)
    lead = text("flapping", automations=listing(members), what=var, count=FLAPS)
    return Finding(
        "flapping",
        Severity.WARNING,
        message=(paragraph(lead, text("flapping_cause", cause=NamedTarget(observation.cause), what=var)),),
        advice=(text("flapping_advice"),),
        subject=observation.subject,
        details={"entity": observation.subject, "automation": members[0].name},
        routes=route_to(members[0], text("hop_flapping", entity=NamedTarget(observation.subject))),
        extent=Extent((observation.subject,)),
        **common,
    )


def _failing(group: _Group, routines: Routines) -> Finding:
    common, observation = _common_fields(group, routines), group[0]
    (routine,), place = common["routines"], common["locations"][0]
    reason = RunError(observation.cause, observation.complaint)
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
        **common,
    )


def _of_one_entity(kind: str, group: _Group, routines: Routines) -> Finding:
    """Return the finding for a return that starts a run, or for something that a lost run left on."""
    common, entity_id = _common_fields(group, routines), group[0].subject
    (routine,), entity = common["routines"], NamedTarget(entity_id)
    key = "reconnect" if kind == "fires_on_reconnect" else "interrupted"
    return Finding(
        kind,
        Severity.WARNING,
        message=(paragraph(text(f"seen_{key}", automation=routine, entity=entity)),),
        advice=(text(f"{key}_advice"),),
        subject=entity_id,
        details={"automation": routine.name, "entity": entity_id},
        routes=route_to(routine, text(f"hop_{key}", entity=entity)),
        extent=Extent((entity_id,)),
        **common,
    )


def _each_alone(observations: _Group) -> list[_Group]:
    return _grouped(observations, lambda each: each.identity)


_KINDS: dict[str, tuple[Callable[[_Group], list[_Group]], Callable[[_Group, Routines], Finding]]] = {
    **{kind: (_each_alone, partial(_of_one_entity, kind)) for kind in GROWING},
    "conflict": (_by_participants, _conflict),
    "loop": (_by_member, _loop),
    "flapping": (_by_entity, _flapping),
    "failing": (_by_member, _failing),
}

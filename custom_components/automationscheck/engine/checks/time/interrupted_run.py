"""Finds a valve or a water heater that only the end of a long delay closes, which a restart would lose."""

from collections.abc import Iterator

from ...analysis.diagrams import route
from ...analysis.graph import Graph
from ...analysis.timing.holds import finished_timer
from ...domains.dangers import makes_safe
from ...domains.states import domain_of
from ...edits.fix_context import own_location
from ...logic.formulas import Var
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Effect, Firing, waits_of
from ...model.findings import Extent, Finding, Severity, paragraph
from ...model.messages import Duration, NamedTarget, text
from ...observations.confirmation import is_about_its_entities
from ...observations.model import Confirmation
from ...weak_cache import weak_cache
from ..check import Check

_DOMAINS = ("valve", "water_heater")
_LONG = 300


def _delay_between(opening: Effect, closing: Effect) -> float | None:
    """Return the seconds of delay between two effects of a run, or None if a template decides them."""
    earlier = waits_of(opening.step.pause) or []
    delays = [
        each for each in waits_of(closing.step.pause) or () if each.until is None and each not in earlier
    ]
    known = sum(each.seconds or 0 for each in delays)
    return None if known < _LONG and any(each.seconds is None for each in delays) else known


def _outlasts_a_restart(graph: Graph, firing: Firing, entity_id: str) -> bool:
    """Whether a trigger still fires after a restart: at the start, by the clock, or by the time open."""
    if timer := finished_timer(firing):
        return graph.catalog[timer].restores or not graph.catalog.knows(timer)
    kind, name = firing.channel
    by_the_clock = kind in ("homeassistant", "sun", "template", "time") or domain_of(name) == "schedule"
    return by_the_clock or (name == entity_id and bool(firing.hold or firing.kind == "template"))


def _has_a_backstop(graph: Graph, closing: Effect) -> bool:
    return any(
        firing.bit & effect.guard.firings and _outlasts_a_restart(graph, firing, effect.entity)
        for behaviour, effects in graph.writers(Var(closing.entity)).items()
        for effect in effects
        # A run that opens the valve and then waits is no backstop, whatever starts it.
        if makes_safe(effect) and not (effect.step.pause and any(not makes_safe(each) for each in effects))
        for firing in behaviour.firings
    )


def _findings(graph: Graph, behaviour: Behaviour) -> Iterator[Finding]:
    opened: dict[str, Effect] = {}
    for effect in behaviour.effects:
        if effect.attribute or domain_of(effect.entity) not in _DOMAINS:
            continue
        if not makes_safe(effect):
            opened[effect.entity] = effect
            continue
        opening = opened.get(effect.entity)
        # A script that does both is reported by itself.
        if not opening or opening.step.via[:1] == effect.step.via[:1] != ():
            continue
        seconds = _delay_between(opening, effect)
        if (seconds is None or seconds >= _LONG) and not _has_a_backstop(graph, effect):
            answer = graph.settle(behaviour, graph.solver.conceivable(opening.guard, effect.guard))
            if answer is not NoWitness.IMPOSSIBLE and opening.guard.firings & effect.guard.firings:
                yield _finding(behaviour, opening, effect, seconds)


def _finding(behaviour: Behaviour, opening: Effect, closing: Effect, seconds: float | None) -> Finding:
    routine, entity = behaviour.routine, NamedTarget(closing.entity)
    length = text("a_while") if seconds is None else Duration(seconds)
    lead = text("interrupted", automation=routine, entity=entity, duration=length, deed=opening)
    return Finding(
        "interrupted_run",
        Severity.NOTE if seconds is None else Severity.WARNING,
        (routine,),
        (paragraph(lead, text("interrupted_nothing_else", entity=entity)),),
        (text("interrupted_advice"),),
        (own_location(closing.step), own_location(opening.step)),
        closing.entity,
        {"automation": routine.name, "entity": closing.entity},
        (route(behaviour, closing),),
        extent=Extent((closing.entity,)),
    )


@weak_cache
def _is_suspect(behaviour: Behaviour) -> bool:
    entity_ids = {each.entity for each in behaviour.effects} if behaviour.wait_steps else ()
    return any(domain_of(each) in _DOMAINS for each in entity_ids)


CHECK = Check(
    ("interrupted_run",),
    lambda graph: graph.each(filter(_is_suspect, graph.behaviours), _findings),
    confirmed_by=Confirmation(
        "interrupted_run",
        lambda observation, finding: observation.proven and is_about_its_entities(observation, finding),
    ),
)

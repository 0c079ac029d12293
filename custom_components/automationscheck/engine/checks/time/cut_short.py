"""Finds two overlapping holds on one entity, where the first to end switches it off during the other."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import permutations, starmap
from math import inf
from typing import NamedTuple

from ...analysis.command_index import Commands
from ...analysis.graph import Graph
from ...analysis.pairs.clash_findings import Clash, ClashText, KnownClashes, group_clashes
from ...analysis.pairs.search_by_entity import search_entities
from ...analysis.pairs.shared_triggers import TriggeredRun
from ...analysis.timing.holds import Hold, finished_timer, holds_on, stops_scripts, timer_length
from ...analysis.timing.scenarios import ScenarioBuilder, due_after, for_seconds, is_sure, timeline
from ...domains.states import domain_of, is_helper
from ...edits.fix_context import FixContext, keys_of, own_location
from ...edits.formula_to_conditions import InexpressibleError, is_satisfiable
from ...edits.operations import Edits, Proposal, SkipLimits, at
from ...edits.skipping_steps import (
    Test,
    dropout_warnings,
    either,
    is_on,
    reversal_tests,
    skip_step,
    started_by,
)
from ...logic.formulas import STATE, TRUE, Var, equals
from ...logic.solver import NoWitness
from ...model.behaviour import Channel, Effect
from ...model.findings import Severity, TimelineEntry
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import Duration, NamedTarget, Text, listing, text
from ...observations.confirmation import between_its_automations
from ..check import Check

_HOLD_DOMAINS = ("fan", "humidifier", "light", "switch")
# When, in a scenario, a sensor clears and a second hold begins.
_CLEARS, _JOINS = 60, 30


class _Times(NamedTuple):
    """When the hold that ends first starts, has its sensor clear and ends, and when the other hold starts."""

    start: float
    clears: float | None
    end: float | None
    other: float


def _is_contested(_: Graph, entity_id: str, commands: Commands) -> bool:
    """Whether two holds on the entity can begin. A hold ends on its starting channel, or on a timer."""
    if domain_of(entity_id) not in _HOLD_DOMAINS:
        return False
    ending = {each for each, effects in commands.items() for effect in effects if effect.value == "off"}
    if not (ends := [firing for each in ending for firing in each.firings]):
        return False
    channels = {firing.channel for firing in ends}
    starts = ended = 0
    for behaviour, effects in commands.items():
        if own := [each.guard.firings for each in effects if each.value == "on" and not each.step.pause]:
            hearing = sum([firing.bit for firing in behaviour.firings if firing.channel in channels])
            for bits in own:
                starts += (bits & (1 << len(behaviour.firings)) - 1).bit_count()
                ended += (bits & hearing).bit_count()
    return ended > 1 or (starts > 1 and any(map(finished_timer, ends)))


def _clashes(graph: Graph, entity_id: str) -> Iterator[Clash]:
    # The plainest scenario has a fixed time end a hold that follows a sensor.
    holds = sorted(holds_on(graph, entity_id), key=lambda hold: (hold.until is not None, hold.seconds or inf))
    if len(holds) < 2:
        return
    known_clashes, reported, helpers = KnownClashes(), set[frozenset[Hold]](), cache(partial(_helpers, graph))
    for cutter, victim in permutations(holds, 2):
        graph.budget.spend()
        # Three runs would lead to its end, and a scenario has room for two.
        if cutter.timer and cutter.until:
            continue
        pair = frozenset((cutter, victim))
        if pair in reported or known_clashes.has(entity_id, victim.on.behaviour, cutter.off.behaviour):
            continue
        if _suspends(graph, cutter, victim):
            continue
        if _is_blind(graph, cutter, victim, helpers(victim)) and (clash := _clash(graph, cutter, victim)):
            # A hold that leaves the entity alone for the other's sensor has handed its end over to that.
            apart = cutter.switch_off is not victim.switch_off
            if apart and cutter.until and not _is_blind(graph, victim, cutter, helpers(cutter)):
                clash.severity = Severity.NOTE
            reported.add(pair)
            yield known_clashes.add(clash)


def _suspends(graph: Graph, cutter: Hold, victim: Hold) -> bool:
    """Whether the first hold starts on a helper, such as a night mode, that the other's conditions reject."""
    start, gate = cutter.on.firing, victim.off.behaviour.gate
    if not is_helper(start.channel.name) or all(var.entity != start.channel.name for var in gate.reads):
        return False
    passes = victim.off.behaviour.view(victim.off.firing)(gate)
    return graph.solver.conceivable(start.test, passes) is NoWitness.IMPOSSIBLE


def _sensors(hold: Hold) -> set[str]:
    return {firing.channel.name for firing in (hold.on.firing, hold.until) if firing}


def _indicators(graph: Graph, hold: Hold, helpers: set[str]) -> set[str]:
    """Return the entities from which another automation could tell that a hold is active."""
    routines = {run.behaviour.routine.entity_id for run in (hold.on, hold.off)}
    return graph.definitions.with_sources({*_sensors(hold), *routines, *hold.switch_on.step.via, *helpers})


def _helpers(graph: Graph, hold: Hold) -> set[str]:
    """Return the helpers that any automation on the same trigger sets as a hold starts."""
    start, found = hold.on.firing, set()
    for behaviour, firing in graph.listeners_on(start.channel):
        graph.budget.spend()
        own = (each for each in behaviour.effects if each.guard.firings & firing.bit)
        helpers = {each.entity for each in own if each.attribute == STATE and is_helper(each.entity)}
        if helpers and graph.solver.conceivable(start.test, firing.test) is not NoWitness.IMPOSSIBLE:
            found |= helpers
    return found


def _is_blind(graph: Graph, cutter: Hold, victim: Hold, helpers: set[str]) -> bool:
    """Whether the holds are independent, and the first one ends without checking on the other."""
    own, theirs = (graph.definitions.with_sources(_sensors(hold)) for hold in (cutter, victim))
    if not own.isdisjoint(theirs) or _is_shared(graph, cutter, victim):
        return False
    step = cutter.switch_off.step
    seen = {var.entity for var in step.guard.reads} | (step.pause.watched if step.pause else set())
    if not graph.definitions.with_sources(seen).isdisjoint(_indicators(graph, victim, helpers)):
        return False
    # The other may stop this one's run or timer, or switch on again when it sees the entity go off.
    routines = (run.behaviour.routine.entity_id for run in (cutter.on, cutter.off))
    controlled, other = {*routines, cutter.timer, *step.via}, victim.on.behaviour
    watches = any(firing.channel.name == cutter.switch_off.entity for firing in other.firings)
    return controlled.isdisjoint(helpers) and not watches and not (step.via and stops_scripts(other))


def _is_shared(graph: Graph, cutter: Hold, victim: Hold) -> bool:
    """Whether one timer, one script or one automation's own waiting serves both."""
    if cutter.timer and cutter.timer == victim.timer:
        return True
    scripts = map(graph.catalog.routine, {*cutter.switch_off.step.via} & {*victim.switch_off.step.via})
    if cutter.wait_steps and any(script and script.config.get("mode") != "parallel" for script in scripts):
        return True
    hears_both = any(each.channel == victim.on.firing.channel for each in cutter.off.behaviour.firings)
    return bool(cutter.wait_steps) and hears_both and cutter.off.behaviour.mode != "parallel"


def _schedules(cutter: Hold, victim: Hold) -> Iterator[_Times]:
    """Yield timings in which the holds overlap: with the victim starting second, then first."""
    lasts, hold = victim.longest, for_seconds(victim.on.firing)
    if lasts is None or hold is None or for_seconds(cutter.on.firing) is None:
        return
    for start in (0, _JOINS):
        clears = start + _CLEARS + (for_seconds(cutter.until) or 0) if cutter.until else None
        if clears is not None and clears - start >= (cutter.longest or 0):
            return
        end = None if cutter.seconds is None else (start if clears is None else clears) + cutter.seconds
        if start and (lasts == inf or (end is not None and end < lasts)):
            yield _Times(start, clears, end, 0)
        elif not start and end is not None:
            yield _Times(0, clears, end, min(_JOINS, end // 2) if lasts > end else end - lasts // 2)


def _clash(graph: Graph, cutter: Hold, victim: Hold) -> Clash | None:
    for times in _schedules(cutter, victim):
        scenario, var = ScenarioBuilder(graph), cutter.switch_off.var
        scenario.formulas.append(equals(var, "off"))
        runs, guards = {}, []
        for hold in (victim, cutter) if times.start else (cutter, victim):
            runs[hold] = run = scenario.start(hold.on)
            # The moment of the change, which is earlier than its trigger's by any `for`.
            moment = (times.start if hold is cutter else times.other) - (for_seconds(hold.on.firing) or 0)
            _keep_on(scenario, hold.on.firing.channel, (times.end or inf) - moment, (cutter, victim))
            scenario.require(run, hold.start.guard if hold.start else TRUE)
            guards.append(scenario.perform(run, hold.switch_on))
            if hold.start and hold.start.guard is not hold.switch_on.guard:
                scenario.set(hold.start.var, hold.start.value)
            if len(runs) == 1:
                _keep_on(scenario, hold.switch_on.channel, times.end or inf, (cutter, victim))
            for wait in hold.wait_steps[:1] if hold.on == hold.off else ():
                scenario.require(run, wait.guard & ~wait.test if wait.test else wait.guard)
        if cutter.timer:
            scenario.set(Var(cutter.timer, STATE), "idle")
        if cutter.on != cutter.off:
            runs[cutter] = scenario.start(cutter.off) if cutter.until else scenario.hear(cutter.off)
        elif cutter.until:
            scenario.fire(cutter.until)
        if cutter.until and times.clears is not None:
            left = (times.end or inf) - times.clears + (for_seconds(cutter.until) or 0)
            _keep_on(scenario, cutter.until.channel, left, (cutter, victim))
        for guard in (*(wait_step.guard for wait_step in cutter.wait_steps), cutter.switch_off.guard):
            guards.append(scenario.require(runs[cutter], guard, cutter.switch_off.step.pause))
        if witness := scenario.witness(cutter.off.behaviour):
            return Clash(
                var.entity,
                Severity.WARNING
                if is_sure(witness) and not _is_deliberate(cutter, victim)
                else Severity.NOTE,
                (victim.on, cutter.off),
                (victim.switch_on, cutter.switch_off),
                witness,
                tuple(guards),
                changed=[var.entity],
                timeline=timeline(witness, _timeline_entries(cutter, victim, times)),
                advice=_advice(victim),
            )
    return None


def _is_deliberate(cutter: Hold, victim: Hold) -> bool:
    """Whether one step ends both holds and tests exactly one of the sensors, which looks deliberate."""
    tested = {var.entity for var in cutter.switch_off.guard.reads}
    sensors = {firing.channel.name for firing in cutter.off.behaviour.firings}
    return cutter.switch_off is victim.switch_off and len(tested & sensors) == 1


def _keep_on(scenario: ScenarioBuilder, channel: Channel, seconds: float, holds: tuple[Hold, Hold]) -> None:
    """Require that no other automation on this channel switches the entity off within `seconds`."""
    graph, writers = scenario.graph, scenario.graph.writers(holds[0].switch_off.var)
    own = {(hold.off, hold.switch_off) for hold in holds} | {(hold.on, hold.timer) for hold in holds}
    ending = {
        finished_timer(firing)
        for behaviour, effects in writers.items()
        for firing in behaviour.firings
        if any(each.value != "on" and each.guard.firings & firing.bit for each in effects)
    }
    for run in starmap(TriggeredRun, graph.listeners_on(channel)):
        ends: list[tuple[Effect, object, float]] = [
            (each, each, 0.0) for each in writers.get(run.behaviour, ()) if each.value != "on"
        ]
        timers = (each for each in run.behaviour.effects if each.value == "active" and each.entity in ending)
        ends += [(each, each.entity, timer_length(graph, run.behaviour, each) or 0) for each in timers]
        for effect, way, length in ends:
            soon = due_after(run.firing, effect.step) + length <= seconds
            if soon and effect.guard.firings & run.firing.bit and (run, way) not in own:
                scenario.forbid(run, effect.guard)


def _timeline_entries(cutter: Hold, victim: Hold, times: _Times) -> list[TimelineEntry]:
    entity = NamedTarget(cutter.switch_off.entity)
    starts = [(times.start, cutter), (times.other, victim)]
    starts = starts[::-1] if times.start else starts
    entries = []
    for key, (seconds, hold) in zip(("cut_short_first", "cut_short_second"), starts, strict=True):
        behaviour, firing = hold.on
        sentence = text(key, trigger=firing, automation=behaviour.routine, entity=entity, span=_span(hold))
        entries.append(TimelineEntry(seconds, sentence, firing))
    if cutter.until:
        entries.append(TimelineEntry(times.clears, text("beat_happens", trigger=cutter.until), cutter.until))
        entries.sort(key=lambda entry: entry.seconds or 0)
    names = {
        "automation": cutter.off.behaviour.routine,
        "entity": entity,
        "other": victim.on.behaviour.routine,
    }
    end = text("cut_short_end", **names)
    if cutter.timer:
        end = text("cut_short_end_timer", timer=NamedTarget(cutter.timer), **names)
    return [*entries, TimelineEntry(times.end, end)]


def _span(hold: Hold) -> Text:
    if hold.until:
        return text("hold_until", trigger=hold.until)
    return text("hold_for", duration=text("a_while") if hold.seconds is None else Duration(hold.seconds))


def _advice(victim: Hold) -> Text:
    if victim.until:
        return text("cut_short_advice_sensor", sensor=NamedTarget(victim.until.channel.name))
    return text("cut_short_advice")


def _describe(_: Graph, clash: Clash) -> ClashText:
    first, second = clash.sides
    assert clash.advice
    key = "cut_short_self" if first.behaviour is second.behaviour else "cut_short"
    names = {"first": first.behaviour.routine, "second": second.behaviour.routine}
    lead = text(key, entity=NamedTarget(clash.entity), **names)
    return ClashText((lead,), clash.advice, first.firing, blames_second=True)


def propose_hold_check(context: FixContext) -> Iterator[Proposal]:
    """Propose leaving the entity on while another hold lasts: at the finding's steps, then at all steps."""
    entities = context.finding.extent.entities
    holds = [
        hold
        for entity_id in entities
        for hold in holds_on(context.graph, entity_id)
        if hold.on.behaviour in context.behaviours or hold.off.behaviour in context.behaviours
    ]
    for everywhere in (False, True):
        ending: dict[Location, list[tuple[Hold, Hold]]] = {}
        for hold in holds:
            if everywhere or hold.switch_off.step.location in context.finding.locations:
                own = hold.until and hold.until.channel
                if others := [(hold, each) for each in holds if each.until and each.until.channel != own]:
                    ending.setdefault(own_location(hold.switch_off.step), []).extend(others)
        with suppress(InexpressibleError):
            yield _leaving_it_on(context, ending)


def _leaving_it_on(context: FixContext, ending: dict[Location, list[tuple[Hold, Hold]]]) -> Proposal:
    """Build the proposal. `ending` maps each step to the holds it ends, each with one that may still last."""
    edits: Edits = {}
    firing_bits, rivals, sensors = dict[Routine, int](), list[Routine](), list[NamedTarget]()
    entities = context.finding.extent.entities
    for place, pairs in ending.items():
        alternatives = [
            [started_by(own.off.behaviour, [own.off.firing]), *_still_active_tests(context, other, own)]
            for own, other in pairs
        ]
        names = listing((NamedTarget(other.until.channel.name) for _, other in pairs if other.until), "or")
        alias = text("fix_alias_clear", sensors=names)
        edit = skip_step(context, place, entities, alias, either(alternatives))
        edits.setdefault(place.routine, []).append(edit)
        for own, other in pairs:
            firing_bits[place.routine] = firing_bits.get(place.routine, 0) | own.off.firing.bit
            rivals.append(other.off.behaviour.routine)
        sensors += names.items
    guard = SkipLimits(firing_bits, {Channel("state", each) for each in entities}, rivals)
    others = (other for pairs in ending.values() for _, other in pairs)
    relied_on = dict.fromkeys((other.off.behaviour, other.until) for other in others if other.until)
    warnings = (each for trigger in relied_on for each in dropout_warnings(context, *trigger))
    details = (text("fix_stays_on", sensors=listing(sensors, "or")), *warnings)
    return Proposal(text("fix_look_at_other"), edits, details, guard=guard)


def _still_active_tests(context: FixContext, hold: Hold, asking: Hold) -> list[Test]:
    """Return tests that a hold's sensor has not cleared, and that its automation will switch off later."""
    assert hold.until
    behaviour, firing = hold.off
    is_same = behaviour is asking.off.behaviour
    tests: list[Test] = [] if is_same else [is_on(behaviour)]
    waits = (at(each.location.routine.config, keys_of(each.location)) for each in hold.wait_steps)
    if any(each.get("continue_on_timeout") is False and "timeout" in each for each in waits):
        raise InexpressibleError  # Its run can end without switching off.
    view = behaviour.timed_view(firing)
    given = [firing.test, equals(hold.switch_off.var, "on")]
    if hold.on == hold.off:
        given.append(view(hold.switch_on.guard))
        # The run that asks is counted too.
        tests.append(f"state_attr('{behaviour.routine.entity_id}', 'current') > {int(is_same)}")
    # What holds now may no longer hold then, so the other must switch off without any further condition.
    if not is_same and is_satisfiable(context.graph, *given, ~view(hold.switch_off.guard)):
        raise InexpressibleError
    return [*tests, *reversal_tests(context, hold.until)]


CHECK = Check(
    ("cut_short",),
    lambda graph: search_entities(graph, _clashes, _is_contested),
    lambda graph, clashes: group_clashes(graph, "cut_short", clashes, _describe),
    superseded_by=("conflict", "stale_after_delay"),
    fixes=(propose_hold_check,),
    confirmed_by=between_its_automations("cut_short"),
)

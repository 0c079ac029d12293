"""Finds holds, in which an entity is switched on, then off after a time or when a sensor clears."""

from collections.abc import Hashable, Iterator
from itertools import islice
from math import inf
from typing import NamedTuple

from ...domains.durations import seconds
from ...domains.states import domain_of
from ...logic.formulas import TRUE, Var
from ...logic.value_sets import ANYTHING, LARGEST, Values
from ...model.behaviour import Behaviour, Effect, Firing, WaitStep, waits_of
from ..graph import Graph
from ..pairs.pruning import required_values
from ..pairs.shared_triggers import TriggeredRun
from .scenarios import delay_before, delay_of, for_seconds

# A hold of fewer seconds than this is only a blink, or a pulse for a relay.
_SHORTEST_HOLD = 15
# Sensors of these device classes report a mode of the house, whose end is meant to switch things off.
_MODE_CLASSES = frozenset(
    {"battery", "battery_charging", "connectivity", "current", "energy", "illuminance", "light", "plug",
     "power", "presence", "running"}
)  # fmt: skip
_MODE_UNITS = frozenset({"A", "W", "kW", "kWh", "lx"})

type _Command = tuple[TriggeredRun, Effect]


class Hold(NamedTuple):
    """A pair of steps that switch an entity on and later off. `on` and `off` are one run if it waits."""

    on: TriggeredRun
    switch_on: Effect
    off: TriggeredRun
    switch_off: Effect
    until: Firing | None
    """The sensor change that ends the hold, if any."""
    seconds: float | None
    """The time until the switch-off, counted from the start or, if there is one, from `until`."""
    timer: str | None = None
    wait_steps: tuple[WaitStep, ...] = ()
    """The waits of the run that switches off."""
    start: Effect | None = None
    """The effect that starts the hold's timer."""

    @property
    def longest(self) -> float | None:
        """The longest time that the hold can last, in seconds, or None if that is not known."""
        if self.until is None:
            return self.seconds
        return next((each.seconds for each in self.wait_steps if each.until is not None), inf)


def holds_on(graph: Graph, entity_id: str) -> list[Hold]:
    """Return the holds on an entity, one for each way in which it is switched on."""
    writers = graph.writers(Var(entity_id))
    ends: dict[Hashable, list[_Command]] = {}
    for off in _commands(writers, "off"):
        keys: set[Hashable] = {finished_timer(off[0].firing), off[0] if off[1].step.pause else None}
        keys |= {off[0].firing.channel} if _clears(graph, off[0].firing) else set()
        for key in filter(None, keys):
            ends.setdefault(key, []).append(off)
    holds: list[Hold] = []
    for on in _commands(writers, "on") if ends else ():
        run, effect = on
        if effect.step.pause is None and not _may_be_dropped(run):
            effects = run.behaviour.effects
            timers = dict.fromkeys(each.entity for each in effects if each.value in ("active", "idle"))
            offs = (off for key in (run, *timers, run.firing.channel) for off in ends.get(key, ()))
            holds += islice(filter(None, (_hold(graph, on, off) for off in offs)), 1)
    return holds


def _may_be_dropped(run: TriggeredRun) -> bool:
    """Whether an earlier trigger of the automation may fire on the same event, so this run is dropped."""
    behaviour, own = run
    rivals = (each for each in behaviour.firings if each.channel == own.channel and each.bit < own.bit)
    can_be_busy = behaviour.mode == "single" and bool(behaviour.wait_steps)
    return can_be_busy and any(each.accepts & own.accepts for each in rivals)


def _commands(writers: dict[Behaviour, list[Effect]], value: str) -> Iterator[_Command]:
    for behaviour, effects in writers.items():
        for effect in effects:
            if effect.value == value and not effect.relative and not behaviour.incomplete:
                firings = (firing for firing in behaviour.firings if firing.bit & effect.guard.firings)
                yield from ((TriggeredRun(behaviour, firing), effect) for firing in firings)


def _hold(graph: Graph, on: _Command, off: _Command) -> Hold | None:
    graph.budget.spend()
    if on[0] == off[0] and off[1].step.pause:
        return _own_wait(graph, on, off[1])
    ending = off[0].firing
    if ending.channel == on[0].firing.channel and ending is not on[0].firing:
        return _sensor_pair(graph, on, off)
    timer = finished_timer(ending)
    return (_timed(graph, on, off, timer) or _sensor_with_timer(graph, on, off, timer)) if timer else None


def stops_scripts(behaviour: Behaviour) -> bool:
    """Whether any step of the behaviour may stop a script."""
    return any(step.action in ("script.turn_off", "homeassistant.turn_off") for step in behaviour.steps)


def finished_timer(firing: Firing) -> str | None:
    """Return the id of the timer whose end a trigger listens for, if any."""
    if firing.states == ("idle",) and not firing.hold and domain_of(firing.channel.name) == "timer":
        return firing.channel.name
    timer = firing.data.get("data.entity_id") if firing.channel.name == "timer.finished" else None
    return timer if isinstance(timer, str) else None


def timer_length(graph: Graph, behaviour: Behaviour, start: Effect) -> float | None:
    """Return the seconds for which a timer is started: the step's `duration`, or else the timer's own."""
    own = (each for each in behaviour.effects if each.step is start.step and each.entity == start.entity)
    durations = (each.value for each in own if each.attribute == "duration")
    given = next(durations, graph.catalog[start.entity].duration)
    return seconds(given) if given else None


def _own_wait(graph: Graph, on: _Command, off: Effect) -> Hold | None:
    """Return the hold of a run that switches on, waits and switches off, unless it only blinks."""
    (run, switch_on), wait_steps = on, waits_of(off.step.pause)
    own = graph.writers(off.var)[run.behaviour]
    later = own[own.index(off) :]
    again = (each for each in later if each.value == "on" and each.guard.firings & run.firing.bit)
    if not wait_steps or own.index(off) < own.index(switch_on) or any(each.step.pause for each in again):
        return None
    waits = [wait_step for wait_step in wait_steps if wait_step.until is not None]
    if not waits:
        length = delay_of(wait_steps)
        return None if _is_pulse(length) else Hold(*on, run, off, None, length, None, tuple(wait_steps))
    until = next(iter(waits[0].until or ()), None)
    too_short = _is_pulse(waits[0].seconds)
    if waits != wait_steps[:1] or until is None or not _clears(graph, until) or too_short:
        return None
    return Hold(*on, run, off, until, delay_of(wait_steps[1:]), None, tuple(wait_steps))


def _sensor_pair(graph: Graph, on: _Command, off: _Command) -> Hold | None:
    (first, _), (second, switch_off) = on, off
    opposite = _rises(first.firing) and _clears(graph, second.firing)
    both = new_states(first.firing) & new_states(second.firing)
    if not opposite or (_is_range(both) and any(low[0] < high[0] for low, high in both.ranges())):
        return None
    # A run that is still waiting would not hear the sensor clear.
    behaviour = first.behaviour
    if behaviour is second.behaviour and behaviour.view(first.firing)(behaviour.waits) is TRUE:
        return None
    wait_steps = waits_of(switch_off.step.pause)
    if wait_steps is None or any(wait_step.until is not None for wait_step in wait_steps):
        return None
    return Hold(*on, *off, second.firing, delay_of(wait_steps), None, tuple(wait_steps))


def _timed(graph: Graph, on: _Command, off: _Command, timer: str) -> Hold | None:
    run, switch_off = on[0], off[1]
    own = [each for each in graph.commands_to(timer).get(run.behaviour, ()) if each.step.pause is None]
    starts = [each for each in own if each.value == "active" and each.guard.firings & run.firing.bit]
    if not starts or delay_before(switch_off.step) != 0:
        return None
    length = timer_length(graph, run.behaviour, starts[-1])
    return None if _is_pulse(length) else Hold(*on, *off, None, length, timer, (), starts[-1])


def _is_pulse(length: float | None) -> bool:
    return length is not None and length < _SHORTEST_HOLD


def _sensor_with_timer(graph: Graph, on: _Command, off: _Command, timer: str) -> Hold | None:
    """Return the hold in which a sensor cancels a timer, and starts it when the sensor clears."""
    run, writers = on[0], graph.writers(Var(timer))
    own = (each for each in writers.get(run.behaviour, ()) if each.guard.firings & run.firing.bit)
    if not _rises(run.firing) or not any(each.value == "idle" for each in own):
        return None
    for (behaviour, firing), start in _commands(writers, "active"):
        if firing.channel == run.firing.channel and _clears(graph, firing):
            return Hold(*on, *off, firing, timer_length(graph, behaviour, start), timer)
    return None


def new_states(firing: Firing) -> Values:
    """Return the states that a trigger's entity can have changed to; anything if it tests no state."""
    return required_values([firing.test]).get(Var(firing.channel.name), ANYTHING)


def _rises(firing: Firing) -> bool:
    """Whether a trigger fires on "on" or a rising number. A falling one is a thermostat or dusk switch."""
    states = new_states(firing)
    return LARGEST in states if _is_range(states) else "on" in states and "off" not in states


def _clears(graph: Graph, firing: Firing) -> bool:
    states = new_states(firing)
    falls = -LARGEST in states if _is_range(states) else "off" in states and "on" not in states
    leaves = graph.catalog.leaves(firing.channel.name)
    return falls and for_seconds(firing) is not None and all(_is_sensor(graph, leaf) for leaf in leaves)


def _is_range(states: Values) -> bool:
    return bool(states.edges) and not states.inverted


def _is_sensor(graph: Graph, entity_id: str) -> bool:
    entity = graph.catalog[entity_id]
    measures = domain_of(entity_id) in ("binary_sensor", "sensor") and entity.workdays is None
    return measures and entity.device_class not in _MODE_CLASSES and entity.unit not in _MODE_UNITS

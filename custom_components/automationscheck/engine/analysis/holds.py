"""Holds: an entity is switched on, and off again after a time or when the sensor behind it clears."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from ..domains.states import domain_of
from ..logic.formulas import STATE, TRUE, Var
from ..logic.values import NUMBERS, only
from ..model.behaviour import Behaviour, Effect, Firing, Halt, halts_of
from ..read.scope import seconds
from .encounters import Side
from .graph import Graph
from .plots import delay_before, delay_of, held

# A shorter one is a signal, or a pulse for a relay.
_BLINK = 15
# What these tell is a mode of the house, whose end is meant to switch things off.
_NO_SENSORS = frozenset(
    {"battery", "battery_charging", "connectivity", "current", "energy", "illuminance", "light", "plug",
     "power", "presence", "running"}
)  # fmt: skip
_NO_UNITS = frozenset({"A", "W", "kW", "kWh", "lx"})

type _Command = tuple[Side, Effect]


class Hold(NamedTuple):
    """`on` and `off` are the same run where it does its own waiting."""

    on: Side
    switch_on: Effect
    off: Side
    switch_off: Effect
    until: Firing | None
    """The change of a sensor that ends it."""
    seconds: float | None
    """From its start, or from that change's trigger, to its end."""
    timer: str | None = None
    halts: tuple[Halt, ...] = ()
    """The waits of the run that switches off."""

    @property
    def longest(self) -> float | None:
        """How long it can last. None if that is not known."""
        if self.until is None:
            return self.seconds
        timeout = next((halt.seconds for halt in self.halts if halt.until is not None), inf)
        return None if timeout is None else timeout


def holds_on(graph: Graph, entity_id: str) -> list[Hold]:
    """Each way in which one begins."""
    writers = graph.writers(Var(entity_id))
    ons, offs = ([*_commands(writers, value)] for value in ("on", "off"))
    graph.budget.spend(len(ons) * len(offs))
    found = (
        next(filter(None, (_hold(graph, on, off) for off in offs)), None)
        for on in ons
        if on[1].step.pause is None
    )
    return [hold for hold in found if hold]


def _commands(writers: dict[Behaviour, list[Effect]], value: str) -> Iterator[_Command]:
    for behaviour, effects in writers.items():
        for effect in effects:
            if effect.value == value and not effect.relative and not behaviour.incomplete:
                firings = (firing for firing in behaviour.firings if firing.bit & effect.guard.firings)
                yield from ((Side(behaviour, firing), effect) for firing in firings)


def _hold(graph: Graph, on: _Command, off: _Command) -> Hold | None:
    if on[0] == off[0] and off[1].step.pause:
        return _own_wait(graph, on, off[1])
    ending = off[0].firing
    if ending.channel == on[0].firing.channel and ending is not on[0].firing:
        return _sensor_pair(graph, on, off)
    timer = ending.data.get("data.entity_id") if ending.channel.name == "timer.finished" else None
    if ending.states == ("idle",) and not ending.hold and domain_of(ending.channel.name) == "timer":
        timer = ending.channel.name
    return _timed(graph, on, off, timer) if isinstance(timer, str) else None


def _own_wait(graph: Graph, on: _Command, off: Effect) -> Hold | None:
    """A run that switches it on again later only blinks."""
    (side, switch_on), halts = on, halts_of(off.step.pause)
    own = graph.writers(off.var)[side.behaviour]
    again = (
        each for each in own[own.index(off) :] if each.value == "on" and each.guard.firings & side.firing.bit
    )
    if not halts or own.index(off) < own.index(switch_on) or any(each.step.pause for each in again):
        return None
    waits = [halt for halt in halts if halt.until is not None]
    if not waits:
        length = delay_of(halts)
        return (
            None
            if length is not None and length < _BLINK
            else Hold(*on, side, off, None, length, None, tuple(halts))
        )
    until = next(iter(waits[0].until or ()), None)
    if waits != halts[:1] or until is None or not _clears(graph, until):
        return None
    return Hold(*on, side, off, until, delay_of(halts[1:]), None, tuple(halts))


def _sensor_pair(graph: Graph, on: _Command, off: _Command) -> Hold | None:
    (first, _), (second, switch_off) = on, off
    opposite = _rises(first.firing) and _clears(graph, second.firing)
    if not opposite or first.firing.accepts & second.firing.accepts:
        return None
    # A run that is still waiting would not hear the sensor clear.
    if (
        first.behaviour is second.behaviour
        and first.behaviour.view(first.firing)(first.behaviour.waits) is TRUE
    ):
        return None
    halts = halts_of(switch_off.step.pause)
    if halts is None or any(halt.until is not None for halt in halts):
        return None
    return Hold(*on, *off, second.firing, delay_of(halts), None, tuple(halts))


def _timed(graph: Graph, on: _Command, off: _Command, timer: str) -> Hold | None:
    (side, switch_on), switch_off = on, off[1]
    own = [
        effect
        for effect in graph.commands_to(timer).get(side.behaviour, ())
        if effect.guard is switch_on.guard and effect.step.pause is None
    ]
    if not any(effect.value == "active" for effect in own) or delay_before(switch_off.step) != 0:
        return None
    given = next((each.value for each in own if each.attribute == "duration"), graph.catalog[timer].duration)
    length = seconds(given) if given else None
    return None if length is not None and length < _BLINK else Hold(*on, *off, None, length, timer)


def _rises(firing: Firing) -> bool:
    """What switches on when a number falls is a thermostat or a twilight switch, and no hold."""
    if firing.kind == "numeric_state":
        return firing.settings.get("above") is not None and firing.settings.get("below") is None
    return firing.attribute == STATE and firing.accepts == only("on")


def _clears(graph: Graph, firing: Firing) -> bool:
    if firing.channel.kind != "state" or firing.attribute != STATE or held(firing) is None:
        return False
    falls = firing.accepts == only("off") or (
        firing.kind == "numeric_state"
        and firing.settings.get("above") is None
        and bool(firing.accepts & NUMBERS)
    )
    return falls and all(_is_sensor(graph, leaf) for leaf in graph.catalog.leaves(firing.channel.name))


def _is_sensor(graph: Graph, entity_id: str) -> bool:
    entity = graph.catalog[entity_id]
    measures = domain_of(entity_id) in ("binary_sensor", "sensor") and entity.workdays is None
    return measures and entity.device_class not in _NO_SENSORS and entity.unit not in _NO_UNITS

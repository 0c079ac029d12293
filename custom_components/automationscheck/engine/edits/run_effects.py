"""Describes what a run does in a form that lets two versions of an automation be compared."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple

from ..analysis.pairs.shared_triggers import LATER
from ..config.tree import parse
from ..logic.formulas import BEFORE, FALSE, HELD, NOW, Formula, Rewriter, Var
from ..model.behaviour import Behaviour, Channel, Firing, Step
from .operations import at


class RunEffect(NamedTuple):
    """A command, an event or another step of a run, regardless of its position in the automation."""

    channel: Channel
    attribute: str | None
    """The state or attribute that a command sets, or None for an event or another step."""
    value: Hashable
    late: bool
    """Whether the step comes after a delay or wait."""
    toggles: bool = False


def outcomes(behaviour: Behaviour, firing: Firing) -> dict[RunEffect, Formula]:
    """Return each effect of a firing with its condition. Values read after a wait are read at `LATER`."""
    found: dict[RunEffect, Formula] = {}
    views: dict[int | None, Rewriter] = {}
    for channel, attribute, value, step, guard in _actions(behaviour):
        since = _first_wait(step)
        view = views.setdefault(since, Rewriter(partial(_at_two_times, since), firing.bit))
        toggles = isinstance(step.action, str) and step.action.endswith(".toggle")
        outcome = RunEffect(channel, attribute, value, since is not None, toggles)
        found[outcome] = found.get(outcome, FALSE) | view(guard)
    return found


def _actions(behaviour: Behaviour) -> Iterator[tuple[Channel, str | None, Hashable, Step, Formula]]:
    for effect in behaviour.effects:
        yield effect.channel, effect.attribute, effect.value, effect.step, effect.guard
    for signal in behaviour.signals:
        yield signal.channel, None, None, signal.step, signal.guard
    explained = {action.step for action in behaviour.actions}
    for step in behaviour.steps:
        if not step.delegates and not (step.understood and step in explained):
            config = step.location.routine.config
            written = str(at(config, parse(config).keys_of(step.location.path))) if step.location.path else ""
            yield Channel("step"), None, written, step, step.guard


def _first_wait(step: Step) -> int | None:
    """Return the time at which the first wait before a step began, or None if there is no wait."""
    pause = step.pause
    while pause and pause.last and pause.last.before:
        pause = pause.last.before
    return pause.since if pause else None


def _at_two_times(since: int | None, var: Var) -> Var:
    if var.when in (BEFORE, HELD):
        return var
    return var.at(LATER if since is not None and var.when >= since else NOW)

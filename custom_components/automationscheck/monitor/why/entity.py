"""Explains who or what changed an entity, and what led to that."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import NamedTuple

from homeassistant.components.trace.models import BaseTrace
from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant

from ...engine.domains.actions import ACTIONS
from ...engine.domains.states import ON_OFF, domain_of, is_helper
from ...engine.logic.formulas import STATE, Var
from ...engine.logic.value_sets import DOWN
from ...engine.model.home import Routine
from ...engine.model.location import Location
from ...engine.model.messages import Argument, NamedTarget, Text, Value, listing, text
from ...engine.references.index import references_of
from ...load.live.call_effects import async_targets_of
from ...load.live.traces import async_live_routine, async_trace, read_trace
from ..check_result import CheckResult
from ..journal import JournalChange, JournalRun
from ..requested_values import RequestedValues
from ..step_locator import CallFrame, StepLocator
from .history import EntityChanges
from .model import WhyAnswer, WhyEvent, instant, roughly
from .past import MAX_EVENTS, Past
from .run_trigger import RunTrigger, is_a_return, trigger_of

_NO_CHANGE = ("reconnect", "start")


class _Link(NamedTuple):
    """One run in the chain of runs that led to a change."""

    run: JournalRun
    trace: BaseTrace | None
    start: RunTrigger
    stack: tuple[CallFrame, ...]
    """The call stack of the step that changed the entity, or that started the next run."""


class EntityQuestion:
    """Answers one `why` question about an entity."""

    def __init__(
        self, hass: HomeAssistant, check_result: CheckResult, past: Past, users: Mapping[str, str]
    ) -> None:
        """`users` maps user ids to names."""
        self._hass, self._result, self._past, self._users = hass, check_result, past, users
        self._journal = past.journal
        self._history = EntityChanges(hass, check_result, past)
        self._locator = StepLocator(hass, check_result)

    def changes(self, entity_id: str, at: float) -> list[tuple[JournalChange | None, JournalChange]]:
        """Return the entity's changes up to `at`, newest first, each paired with the change before it."""
        pairs = pairwise([None, *self._history.changes(entity_id)])
        until_then = [(before, change) for before, change in pairs if change and change.time <= at]
        return until_then[::-1][:MAX_EVENTS]

    def answer(self, entity_id: str, events: list[WhyEvent], *, watching: bool) -> WhyAnswer:
        """Build the answer. It leads with the change that gave the entity its state."""
        kept, since = self._journal.changes.get(entity_id), self._journal.followed_since.get(entity_id)
        if entity_id in self._past.recorded_since:
            since, limit = self._past.recorded_since[entity_id], "why_since"
        elif since is None:
            state = self._hass.states.get(entity_id)
            since = state.last_changed_timestamp if state else 0
            limit = "why_not_followed" if watching else "why_not_watching"
        else:
            since, limit = (
                kept[0].time if kept and len(kept) == kept.maxlen else since,
                "why_since_no_recorder",
            )
        if events:
            since = events[-1].time if len(events) == MAX_EVENTS else min(since, events[-1].time)
        lead = _leading(events)
        remarks = [sentence for each in lead for sentence in each.sentences]
        routines = [routine for each in lead for routine in each.routines]
        return WhyAnswer(events, since, remarks, routines, [text(limit, when=instant(since))])

    def event(self, entity_id: str, before: JournalChange | None, change: JournalChange) -> WhyEvent:
        """Explain one change: which run, person or device made it, and what caused that."""
        var = Var(entity_id, change.attribute)
        when = instant(change.time)
        what: dict[str, Argument] = {"when": when, "what": var, "value": Value(var, change.new)}
        old = change.state if change.attribute else change.old
        states = {
            "state": Value(Var(entity_id), change.state),
            "from_state": Value(Var(entity_id), old) if old else None,
        }
        if no_switching := self._no_switching(entity_id, change, what):
            return WhyEvent(
                change.time, [no_switching[1]], {"by": no_switching[0], "chain": []}, [], None, states
            )
        has_cause = change.run or change.user_id
        late = None if has_cause else self._history.late_answer_to(entity_id, before, change)
        # One command changes a state once, so a change back needs a second.
        back = any(
            each.time < change.time and each.context_id == change.context_id and each.old == change.new
            for each in self._history.changes(entity_id)
        )
        run, chain = change.run or late, []
        if run and self._may_have_set(run, var, change, 1 + back):
            chain = self._chain(run, entity_id, change, 1 + back)
        if not chain:
            by, sentence = self._without_a_run(entity_id, change, what, back)
            return WhyEvent(change.time, [sentence], {"by": by, "chain": []}, [], None, states)
        last, frames = chain[-1], [frame for link in chain for frame in link.stack]
        sentences = [*self._last_step(last, change, what), *self._causes(chain)]
        if late:
            sentences.append(text("why_inferred"))
        keys = {
            "by": "script" if last.stack[0].routine.is_script else "automation",
            "chain": [{"entity_id": routine.entity_id, "path": path} for routine, path in frames],
        }
        trace = (last.stack[0].routine, last.trace.run_id) if last.trace else None
        return WhyEvent(change.time, sentences, keys, [frame.routine for frame in frames], trace, states)

    def _no_switching(
        self, entity_id: str, change: JournalChange, what: dict[str, Argument]
    ) -> tuple[str, Text] | None:
        """Return who and what for a first state, a dropout or a return, none of which switches anything."""
        was_asked_for = bool(change.run or change.user_id)
        if change.old is None and not change.attribute and not was_asked_for and not change.spontaneous:
            if self._past.is_at_a_start(change.time):
                return "start", text("why_at_the_start", **what)
            return "unknown", text("why_no_earlier_state", **what)
        if change.state == STATE_UNAVAILABLE:
            return "device", text("why_dropped_out", **what)
        # A device whose state is only assumed is unknown until its first command.
        if is_a_return(entity_id, change.old, change.state) and not (
            was_asked_for and change.old == STATE_UNKNOWN
        ):
            return "reconnect", text("why_reconnected", old=Value(Var(entity_id), change.old), **what)
        return None

    def _may_have_set(self, run: JournalRun, var: Var, change: JournalChange, commands: int) -> bool:
        """Whether the run's calls can explain a change. Its steps are checked in `_chain`."""
        calls = [each for each in self._journal.calls_of(run) if each.time_fired_timestamp <= change.time]
        requested = RequestedValues(self._hass, self._result.catalog, calls, var.entity)
        if var.attribute:
            return not requested.rule_out_setting(var.attribute, change.old, change.new)
        asked = requested.asked.get(STATE, ())
        is_plain = self._past.has_all_calls(run) and all(each.data["domain"] != "scene" for each in calls)
        return not (is_plain and asked and (requested.rule_out_state(change.state) or len(asked) < commands))

    def _without_a_run(
        self, entity_id: str, change: JournalChange, what: dict[str, Argument], back: bool
    ) -> tuple[str, Text]:
        entity, sources = self._result.catalog[entity_id], self._sources_of(entity_id)
        # A sensor that is worked out from other entities takes over the context of their change.
        is_worked_out = sources and domain_of(entity_id) not in ACTIONS
        if change.user_id and not (change.run or back or change.state in DOWN or is_worked_out):
            user = self._users.get(change.user_id) or text("why_somebody")
            if scenes := self._scenes_of(change):
                return "person", text(
                    "why_person_scene", user=user, scene=listing(map(NamedTarget, scenes)), **what
                )
            return "person", text("why_person", user=user, **what)
        if not entity.switch_as_x and sources:
            return "unknown", text("why_followed", sources=listing(map(NamedTarget, sources), "or"), **what)
        # A device keeps the context of a command for whatever it does next.
        if is_helper(entity_id) or not (change.spontaneous or change.run or change.user_id):
            return "unknown", text("why_unknown", **what)
        return "device", text("why_device", **what)

    def _sources_of(self, entity_id: str) -> list[str]:
        """Return the entities that a group, helper, person or template entity follows."""
        sources = (
            each for each in self._result.home.sources if each.entity_id == entity_id and each.role != "scene"
        )
        named = {each.name for source in sources for each in references_of(source) if "." in each.name}
        return sorted((self._result.roots(entity_id) - {entity_id}) or named - {entity_id})

    def _scenes_of(self, change: JournalChange) -> list[str]:
        """Return the scenes that were activated by the call which made a change."""
        calls = (each.data for each in self._journal.calls if each.context.id == change.context_id)
        own = (each for each in calls if each["domain"] == "scene")
        return [name for each in own for name in async_targets_of(self._hass, self._result.catalog, each)]

    def _chain(self, run: JournalRun, entity_id: str, change: JournalChange, commands: int) -> list[_Link]:
        """Return the runs that led to a change, first cause first.

        The chain ends where a change only kept the context of a run that requested something else.
        """
        links: list[_Link] = []
        changed: str | None = entity_id
        state, time = (None if change.attribute else change.state), change.time
        for each in reversed(run.ancestry()):
            deleted = Routine(each.entity_id, each.entity_id, None, {})
            routine = async_live_routine(self._hass, each.entity_id) or deleted
            trace = async_trace(self._hass, each.entity_id, each.id)
            if changed is None:
                stack: tuple[CallFrame, ...] | None = self._locator.signal_stack(routine, trace)
            else:
                needed = 1 if links else commands
                stack = self._locator.stack(routine, trace, changed, state, time, commands=needed)
            if stack and changed and routine.is_script and stack[0].path is None:
                trace, stack = self._other_script(each, changed, time) or (trace, stack)
            if stack is None:
                break
            run_trace = read_trace(trace) if trace else None
            is_unedited = (
                run_trace.config == routine.config
                if run_trace
                else self._journal.is_unedited(routine, each.time)
            )
            if not (is_unedited or run_trace):
                stack = self._without_steps(each, stack)
            start = trigger_of(
                each, run_trace, self._result.behaviour(routine) if is_unedited else None, self._journal
            )
            links.append(_Link(replace(each, entity_id=stack[0].routine.entity_id), trace, start, stack))
            changed, state, time = start.entity_id, start.state, each.time
        return links[::-1]

    def _without_steps(self, run: JournalRun, stack: tuple[CallFrame, ...]) -> tuple[CallFrame, ...]:
        """Return what is sure of a call stack from a configuration that may be newer than the run."""
        started = self._past.scripts.get(run.id, ())
        scripts = takewhile(lambda each: each.routine.entity_id in started, stack[1:])
        return tuple(CallFrame(each.routine, None) for each in (stack[0], *scripts))

    def _other_script(
        self, run: JournalRun, entity_id: str, time: float
    ) -> tuple[BaseTrace, tuple[CallFrame, ...]] | None:
        """Find which script in the run's context changed the entity. Scripts of one call share a context."""
        for script in self._result.home.scripts:
            trace = async_trace(self._hass, script.entity_id, run.id)
            stack = self._locator.stack(script, trace, entity_id, at=time) if trace else None
            if trace and stack and stack[0].path:
                return trace, stack
        return None

    def _last_step(self, link: _Link, change: JournalChange, what: dict[str, Argument]) -> Iterator[Text]:
        switched = change.new in ON_OFF and not change.attribute
        key = f"why_switched_{change.new}" if switched else "why_set"
        yield text(key, who=_describe_frame(link.stack[0]), **what)
        if link.stack[1:]:
            yield text("why_through", scripts=listing(map(_describe_frame, link.stack[1:]), "arrow"))
        if (waited := change.time - link.run.time) >= 1:
            length, start = roughly(waited), link.start
            if start.change and not (start.firing and start.firing.hold):
                yield text("why_after_change", duration=length, change=start.change)
                return
            yield text("why_after_start", duration=length)
        if sentence := link.start.sentence(link.run):
            yield sentence

    def _causes(self, chain: list[_Link]) -> Iterator[Text]:
        for earlier, later in reversed(list(pairwise(chain))):
            if left_out := later.run.depth - earlier.run.depth - 1:
                yield text("why_left_out", count=left_out)
            yield text("why_caused", who=listing(map(_describe_frame, earlier.stack), "arrow"))
            if sentence := earlier.start.sentence(earlier.run):
                yield sentence
        if user_id := chain[0].start.user_id:
            yield text("why_first_person", user=self._users.get(user_id) or text("why_somebody"))


def _leading(events: list[WhyEvent]) -> list[WhyEvent]:
    """Return the latest event. If it only brought a state back, the change to that state comes first."""
    for earlier in events[1:] if events and events[0].keys["by"] in _NO_CHANGE else ():
        if (state := earlier.states["state"]) and state.value in DOWN:
            continue
        if state != events[0].states["state"]:
            break
        if earlier.keys["by"] not in _NO_CHANGE:
            return [earlier, events[0]]
    return events[:1]


def _describe_frame(frame: CallFrame) -> Argument:
    who = text("quoted", text=NamedTarget(frame.routine.entity_id))
    return text("flaw_place", whole=who, place=Location(frame.routine, frame.path)) if frame.path else who

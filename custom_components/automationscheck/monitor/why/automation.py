"""Explains whether an automation or script ran, and if not, why not."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import inf

from homeassistant.const import STATE_OFF, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State
from homeassistant.util import dt as dt_util

from ...engine.logic.formulas import STATE, Var
from ...engine.logic.value_sets import NUMBERS, Values, canonical, is_number, span
from ...engine.model.behaviour import Behaviour, Firing
from ...engine.model.home import Routine
from ...engine.model.messages import NamedTarget, Text, Value, text
from ...engine.model.trace import RunTrace
from ...load.live.traces import async_traces, read_trace
from ...render.run_outcome import RunOutcome, TraceReader, states_needed
from ..check_result import CheckResult
from ..journal import JournalRun
from .model import WhyAnswer, WhyEvent, instant, roughly
from .past import MAX_EVENTS, Past
from .run_trigger import trigger_of

_KEPT_BY_DEFAULT = 5
_MOST_HINTS = 5


class RoutineQuestion:
    """Answers one `why` question about an automation or script."""

    def __init__(self, hass: HomeAssistant, check_result: CheckResult, past: Past, routine: Routine) -> None:
        self._hass, self._result, self._past, self._routine = hass, check_result, past, routine
        self._catalog, self._journal = check_result.catalog, past.journal
        self._behaviour = check_result.behaviour(routine)

    async def async_answer(self, at: float, watched_since: float | None, most: int = MAX_EVENTS) -> WhyAnswer:
        """Return the routine's latest runs up to `at`, with remarks on why it may not have run.

        Only a trace shows how a run went. Of other runs, the journal and the recorder know that they began.
        """
        routine, past, state = self._routine, self._past, self._hass.states.get(self._routine.entity_id)
        stored = async_traces(self._hass, routine)
        traces = {read_trace(each): each.context.parent_id for each in stored}
        others = await past.async_recorded_runs(routine.entity_id, at) if most > 1 else []
        others += () if traces else self._journal.recent.get(routine.entity_id, ())
        traced = {each.context_id for each in traces}
        runs: list[tuple[float, RunTrace | JournalRun]] = [(each.start, each) for each in traces]
        runs += ((each.time, each) for each in dict.fromkeys(others) if each.id not in traced)
        events = []
        for _, run in sorted((each for each in runs if each[0] <= at), key=lambda each: -each[0])[:most]:
            if isinstance(run, RunTrace):
                await past.async_add_states(states_needed(run))
            events.append(self._traced(run, traces[run]) if isinstance(run, RunTrace) else self._watched(run))
        capacity = (routine.config.get("trace") or {}).get("stored_traces", _KEPT_BY_DEFAULT)
        untraced = routine.config_id is None or not capacity
        loaded = state.last_changed_timestamp if state and not routine.is_script else watched_since or 0
        times = [time for time, _ in runs]
        if untraced:
            full, loaded = len(runs) >= self._journal.runs_each, max(loaded, watched_since or at)
        else:
            full = len(traces) >= int(capacity)
        since = min(times) if full else min([loaded, *times])
        if at < inf:
            await past.async_add_states([(routine.entity_id, at)])
        remarks = list(self._remarks(state, at, since, events[:1]))
        limits = [text("why_since", when=instant(since))] * bool(events or since > at or untraced)
        limits += [text("why_untraced")] * untraced if state and state.state != STATE_UNAVAILABLE else []
        return WhyAnswer(events, since if runs else min(since, at), remarks, [routine], limits)

    def _remarks(
        self, state: State | None, at: float, since: float, latest: list[WhyEvent]
    ) -> Iterator[Text]:
        routine = self._routine
        if state is None or state.state == STATE_UNAVAILABLE:
            yield text("why_not_loaded")
            skips = (*self._result.home.skipped, *self._result.home.inventory.dropped)
            yield from (
                each.reason for each in skips if each.entity_id == routine.entity_id and not each.dropped
            )
            return
        is_same = state.last_changed_timestamp <= at
        if off := not routine.is_script and self._past.state_at(routine.entity_id, at) == STATE_OFF:
            yield (
                text("why_off", when=instant(state.last_changed_timestamp))
                if is_same
                else text("why_was_off")
            )
        yield from (sentence for each in latest for sentence in each.sentences)
        if not (off or latest or since > at or routine.config_id is None):
            yield text("why_never_called" if routine.is_script else "why_no_trigger", when=instant(since))
        if not routine.is_script and since <= at and self._past.state_at(routine.entity_id, at) is None:
            yield text("why_switched_later", when=instant(state.last_changed_timestamp))
        if not off and (behaviour := self._behaviour):
            # A blueprint has triggers for options that are switched off.
            used = (each for each in behaviour.firings if _has_a_step(behaviour, each))
            hints = (self._about_its_entity(each, at) or self._past_threshold(each, at) for each in used)
            yield from islice(dict.fromkeys(filter(None, hints)), _MOST_HINTS)

    def _traced(self, trace: RunTrace, cause: str | None) -> WhyEvent:
        source = trace.trigger.get("description")
        run = JournalRun(trace.context_id, self._routine.entity_id, trace.start, source, cause)
        outcome = TraceReader(self._routine, trace, self._catalog, self._past.state_at).outcome()
        return self._event(run, trace, outcome)._replace(trace=(self._routine, trace.run_id))

    def _watched(self, run: JournalRun) -> WhyEvent:
        own = (
            run
            if run.entity_id == self._routine.entity_id
            else replace(run, entity_id=self._routine.entity_id)
        )
        return self._event(own, None, RunOutcome("ran", None, [text("why_began")]))

    def _event(self, run: JournalRun, trace: RunTrace | None, outcome: RunOutcome) -> WhyEvent:
        routine = self._routine
        current = trace.config == routine.config if trace else self._journal.is_unedited(routine, run.time)
        start = trigger_of(run, trace, self._behaviour if current else None, self._journal)
        when = instant(run.time)
        if start.change and not (start.firing and start.firing.hold):
            lead = text("why_run_when", when=when, change=start.change)
        elif start.firing:
            lead = text("why_run_by", when=when, number=start.firing.index + 1, trigger=start.firing)
        else:
            lead = text("why_run_by_action" if start.by_hand else "why_run", when=when)
        keys = {"outcome": outcome.name, "path": outcome.path}
        return WhyEvent(run.time, [lead, *outcome.sentences], keys, [self._routine])

    def _about_its_entity(self, firing: Firing, at: float) -> Text | None:
        """Return a remark if a trigger's entity is missing or dead, or if its `for` is still counting."""
        if firing.channel.kind != "state" or not (entity_id := firing.subject):
            return None
        state, about = (
            self._hass.states.get(entity_id),
            {"number": firing.index + 1, "entity": NamedTarget(entity_id)},
        )
        if state is None:
            return text("why_trigger_missing", **about)
        if self._past.state_at(entity_id, at) == STATE_UNAVAILABLE:
            return text("why_trigger_dead", **about)
        began, now = state.last_changed_timestamp, min(at, dt_util.utcnow().timestamp())
        is_counting = isinstance(firing.hold, int | float) and began <= now < began + firing.hold
        if (
            is_counting
            and firing.attribute == STATE
            and firing.kind != "numeric_state"
            and canonical(state.state) in firing.accepts
        ):
            left = roughly(began + float(firing.hold) - now)
            return text("why_counting", value=Value(Var(entity_id), state.state), duration=left, **about)
        return None

    def _past_threshold(self, firing: Firing, at: float) -> Text | None:
        """Return a remark if the value is already past the trigger's threshold, which fires on crossing."""
        state = self._hass.states.get(firing.subject or "")
        if state is None or state.last_changed_timestamp > at or (inside := self._range(firing)) is None:
            return None
        var = Var(state.entity_id, firing.attribute or STATE)
        value = canonical(state.attributes.get(var.attribute) if var.attribute else state.state)
        if not is_number(value) or value not in inside:
            return None
        number = firing.index + 1
        return text("why_past_threshold", number=number, trigger=firing, what=var, value=Value(var, value))

    def _range(self, firing: Firing) -> Values | None:
        if firing.kind != "numeric_state":
            meaning = self._catalog.meaning("trigger", firing.kind)
            crossing = meaning and meaning.kind == "crossing" and NUMBERS & ~firing.accepts
            return firing.accepts if crossing else None
        if firing.settings.get("value_template"):
            return None
        bounds = {}
        for key, name in (("above", "low"), ("below", "high")):
            if (given := firing.settings.get(key)) is not None:
                held = self._hass.states.get(given) if isinstance(given, str) else None
                if not is_number(bound := canonical(held.state if held else given)):
                    return None
                bounds[name] = bound
        return span(bounds.get("low", -inf), bounds.get("high", inf))


def _has_a_step(behaviour: Behaviour, firing: Firing) -> bool:
    return not behaviour.routine.blueprint or any(each.guard.firings & firing.bit for each in behaviour.steps)

"""Explains whether an automation or script ran, and if not, why not."""

from collections.abc import Iterator
from math import inf

from homeassistant.const import STATE_OFF, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State

from ...engine.logic.formulas import STATE, Var
from ...engine.logic.value_sets import NUMBERS, Values, canonical, is_number, span
from ...engine.model.behaviour import Firing
from ...engine.model.home import Routine
from ...engine.model.messages import Text, Value, text
from ...engine.model.trace import RunTrace
from ...load.live.traces import async_traces, read_trace
from ...render.run_outcome import RunOutcome, TraceReader
from ..check_result import CheckResult
from ..journal import Journal, JournalRun
from .entity import MAX_EVENTS
from .model import WhyAnswer, WhyEvent, instant
from .run_trigger import trigger_of

_KEPT_BY_DEFAULT = 5


class RoutineQuestion:
    """Answers one `why` question about an automation or script."""

    def __init__(
        self, hass: HomeAssistant, check_result: CheckResult, journal: Journal, routine: Routine
    ) -> None:
        self._hass, self._catalog, self._journal, self._routine = hass, check_result.catalog, journal, routine
        self._behaviour = check_result.behaviour(routine)

    def answer(self, at: float, watched_since: float | None) -> WhyAnswer:
        """Return the routine's runs up to `at`, with remarks on why it may not have run.

        Only a trace shows how a run went, so the journal is used only if there are no traces at all.
        """
        routine, state = self._routine, self._hass.states.get(self._routine.entity_id)
        traces = async_traces(self._hass, routine)
        if traces:
            every = [self._traced(read_trace(trace), trace.context.parent_id) for trace in traces]
        else:
            every = list(map(self._watched, self._journal.recent.get(routine.entity_id, ())))
        events = sorted(every, key=lambda each: each.time)[::-1]
        events = [each for each in events if each.time <= at][:MAX_EVENTS]
        capacity = (routine.config.get("trace") or {}).get("stored_traces", _KEPT_BY_DEFAULT)
        untraced = routine.config_id is None or not capacity
        loaded = state.last_changed_timestamp if state and not routine.is_script else watched_since or 0
        times = [each.time for each in every]
        if untraced:
            full, loaded = len(every) >= self._journal.runs_each, max(loaded, watched_since or at)
        else:
            full = len(every) >= int(capacity)
        since = min(times) if full else min([loaded, *times])
        remarks = list(self._remarks(state, at, since, ran=bool(events), untraced=untraced))
        return WhyAnswer(events, min(since, at) if not every else since, remarks, [routine])

    def _remarks(
        self, state: State | None, at: float, since: float, *, ran: bool, untraced: bool
    ) -> Iterator[Text]:
        routine = self._routine
        if state is None or state.state == STATE_UNAVAILABLE:
            yield text("why_not_loaded")
            return
        off = not routine.is_script and state.state == STATE_OFF and state.last_changed_timestamp <= at
        if off:
            yield text("why_off", when=instant(state.last_changed_timestamp))
        elif ran or since > at or untraced:
            yield text("why_since", when=instant(since))
        else:
            yield text("why_never_called" if routine.is_script else "why_no_trigger", when=instant(since))
        if not routine.is_script and since <= at < state.last_changed_timestamp:
            yield text("why_switched_later", when=instant(state.last_changed_timestamp))
        if not off and self._behaviour:
            yield from filter(None, (self._past_threshold(each, at) for each in self._behaviour.firings))
        if untraced:
            yield text("why_untraced")

    def _traced(self, trace: RunTrace, cause: str | None) -> WhyEvent:
        source = trace.trigger.get("description")
        run = JournalRun(trace.context_id, self._routine.entity_id, trace.start, source, cause)
        outcome = TraceReader(self._routine, trace, self._catalog).outcome()
        return self._event(run, trace, outcome)._replace(trace=(self._routine, trace.run_id))

    def _watched(self, run: JournalRun) -> WhyEvent:
        return self._event(run, None, RunOutcome("ran", None, [text("why_began")]))

    def _event(self, run: JournalRun, trace: RunTrace | None, outcome: RunOutcome) -> WhyEvent:
        current = trace is None or trace.config == self._routine.config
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

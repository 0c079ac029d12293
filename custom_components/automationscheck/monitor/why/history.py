"""Lists the changes of an entity, each with the run that caused it."""

from dataclasses import replace

from homeassistant.core import HomeAssistant, State

from ...engine.domains.states import domain_of, is_helper
from ...engine.logic.formulas import STATE, Var
from ...load.live.call_effects import async_call_effects
from ...load.live.traces import async_routine_by_key, async_traces_by_context, key_of, read_trace
from ..check_result import CheckResult
from ..journal import MAX_CHAIN, JournalChange, JournalRun
from ..step_locator import contradicts, settled_states
from .past import Past

_ROUNDING = 0.001
_SLOW = 120
"""The most seconds that a cover takes to move. Home Assistant drops the command's context after five."""


class EntityChanges:
    """Reads an entity's changes from the journal, or else from its present state and the traces."""

    def __init__(self, hass: HomeAssistant, check_result: CheckResult, past: Past) -> None:
        self._hass, self._catalog, self._journal = hass, check_result.catalog, past.journal
        self._is_at_a_start = past.is_at_a_start
        self._traced = async_traces_by_context(hass)

    def changes(self, entity_id: str) -> list[JournalChange]:
        """Return the entity's changes, oldest first. The latest is known even without a journal."""
        changes, state = list(self._journal.changes.get(entity_id, ())), self._hass.states.get(entity_id)
        if state and (not changes or changes[-1].time < state.last_changed_timestamp - _ROUNDING):
            changes.append(self._last_change(state))
        return changes

    def _last_change(self, state: State) -> JournalChange:
        """Rebuild the last change from a state. Its context is the last update's, which may be later."""
        time, context = state.last_changed_timestamp, state.context
        change = JournalChange(time, STATE, None, state.state, state.state, None, None, "", spontaneous=False)
        if state.last_changed != state.last_updated:
            return change
        # An entity's first state is not a change. The origin event exists only if something listened for
        # it, which we do for new entities.
        if origin := context.origin_event:
            moved = origin.data.get("new_state") is state and origin.data["old_state"]
            change.old = moved.state if moved else None
        else:
            moved = time > self._journal.since and not self._is_at_a_start(time)
        run, is_origin = self._run(context.id), bool(moved) and not context.parent_id
        return replace(change, run=run, user_id=context.user_id, context_id=context.id, spontaneous=is_origin)

    def _run(self, context_id: str | None, depth: int = 0) -> JournalRun | None:
        if context_id in self._journal.runs:
            return self._journal.runs[context_id]
        trace = self._traced.get(context_id or "")
        routine = async_routine_by_key(self._hass, key_of(trace)) if trace else None
        if trace is None or routine is None or depth > MAX_CHAIN:
            return None
        run_trace, context = read_trace(trace), trace.context
        source, start, cause = run_trace.trigger.get("description"), run_trace.start, context.parent_id
        run = JournalRun(context.id, routine.entity_id, start, source, cause, user_id=context.user_id)
        if parent := self._run(cause, depth + 1):
            run.follow(parent)
        return run

    def late_answer_to(
        self, entity_id: str, before: JournalChange | None, change: JournalChange
    ) -> JournalRun | None:
        """Return the run whose command a slow device has probably carried out with this change."""
        if is_helper(entity_id) or change.attribute:
            return None
        since, domain = max(change.time - _SLOW, before.time if before else 0), domain_of(entity_id)
        for call in reversed(self._journal.calls):
            if since <= call.time_fired_timestamp <= change.time and call.data["domain"] == domain:
                write = async_call_effects(self._hass, self._catalog, call.data).get(Var(entity_id))
                if write and not write.relative:
                    asked = not contradicts(entity_id, write.value, change.state)
                    return self._journal.runs.get(call.context.id) if asked else None
        on_its_way = before and before.state.endswith("ing") and change.state in settled_states(entity_id)
        return before.run if before and on_its_way and change.time - before.time < _SLOW else None

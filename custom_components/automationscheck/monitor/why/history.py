"""The changes of an entity, each with the run that is behind it."""

from dataclasses import replace

from homeassistant.core import HomeAssistant, State

from ...engine.domains.states import CLOSED_STATES, domain_of, is_helper
from ...engine.logic.formulas import STATE, Var
from ...load.live.call_effects import async_orders
from ...load.live.traces import account, async_routine_by_key, async_traced, key_of
from ..check_result import CheckResult
from ..journal import CHAIN, Journal, JournalChange, JournalRun
from ..step_locator import contradicts

_SLOW = 120
"""Seconds. A cover takes this long at most, and Home Assistant forgets who told it after five."""


class EntityChanges:
    """What was watched, filled in from the present state and the traces."""

    def __init__(self, hass: HomeAssistant, check_result: CheckResult, journal: Journal) -> None:
        self._since = journal.since
        self._hass, self._outlook, self._journal = hass, check_result, journal
        self._traced = async_traced(hass)

    def changes(self, entity_id: str) -> list[JournalChange]:
        """Oldest first. Of an entity that is not followed, only its state tells."""
        if changes := list(self._journal.changes.get(entity_id, ())):
            return changes
        state = self._hass.states.get(entity_id)
        return [self._last_change(state)] if state else []

    def _last_change(self, state: State) -> JournalChange:
        """The context is that of its last update, which need not be its last change."""
        time, context = state.last_changed_timestamp, state.context
        change = JournalChange(time, STATE, None, state.state, state.state, None, None, "", unasked=False)
        if state.last_changed != state.last_updated:
            return change
        # A first state is no report. An event is made only if somebody listens, as we do for new entities.
        origin = context.origin_event
        moved = (
            origin.data.get("new_state") is state and origin.data["old_state"]
            if origin
            else time > self._since
        )
        return replace(
            change,
            run=self._run(context.id),
            user_id=context.user_id,
            context_id=context.id,
            unasked=bool(moved) and not context.parent_id,
        )

    def _run(self, context_id: str | None, depth: int = 0) -> JournalRun | None:
        if context_id in self._journal.runs:
            return self._journal.runs[context_id]
        trace = self._traced.get(context_id or "")
        routine = async_routine_by_key(self._hass, key_of(trace)) if trace else None
        if trace is None or routine is None or depth > CHAIN:
            return None
        told, context = account(trace), trace.context
        source = told.trigger.get("description")
        run = JournalRun(
            context.id, routine.entity_id, told.start, source, context.parent_id, user_id=context.user_id
        )
        if parent := self._run(context.parent_id, depth + 1):
            run.follow(parent)
        return run

    def late_answer_to(
        self, entity_id: str, before: JournalChange | None, change: JournalChange
    ) -> JournalRun | None:
        """The run whose command a slow device has probably carried out with this change."""
        if is_helper(entity_id) or change.attribute:
            return None
        since = max(change.time - _SLOW, before.time if before else 0)
        for call in reversed(self._journal.calls):
            if since <= call.time_fired_timestamp <= change.time and call.data["domain"] == domain_of(
                entity_id
            ):
                write = async_orders(self._hass, self._outlook.catalog, call.data).get(Var(entity_id))
                if write and not write.relative:
                    asked = not contradicts(entity_id, write.value, change.state)
                    return self._journal.runs.get(call.context.id) if asked else None
        settled = CLOSED_STATES.get(domain_of(entity_id), ())[:2]
        on_its_way = before and before.state.endswith("ing") and change.state in settled
        return before.run if before and on_its_way and change.time - before.time < _SLOW else None

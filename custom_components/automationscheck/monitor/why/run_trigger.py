"""Works out which trigger, entity change or user started a run."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from homeassistant.const import STATE_UNKNOWN
from homeassistant.core import State

from ...engine.analysis.reconnects import PRESSED
from ...engine.domains.states import domain_of, is_helper
from ...engine.logic.formulas import Var
from ...engine.logic.value_sets import DOWN
from ...engine.model.behaviour import Behaviour, Firing
from ...engine.model.messages import NamedTarget, Text, Value, quoted, text
from ...engine.model.trace import RunTrace, entity_in
from ..journal import Journal, JournalRun


class RunTrigger(NamedTuple):
    """What started a run. Any of its fields may be unknown."""

    change: Text | None = None
    """The change that triggered the run, such as "Front door changed to Open"."""
    firing: Firing | None = None
    entity_id: str | None = None
    user_id: str | None = None
    state: str | None = None
    """The state that the entity changed to."""
    by_hand: bool = False
    """Whether an action started the run, with no trigger."""

    def sentence(self, run: JournalRun) -> Text | None:
        """Return the sentence that says what started the run's automation, or None if that is unknown."""
        who = quoted(NamedTarget(run.entity_id))
        if self.by_hand:
            return text("why_started_by_action", routine=who)
        if self.change and not (self.firing and self.firing.hold):
            return text("why_started_when", routine=who, change=self.change)
        if self.firing:
            return text("why_started_by", routine=who, number=self.firing.index + 1, trigger=self.firing)
        return None


def trigger_of(
    run: JournalRun, trace: RunTrace | None, behaviour: Behaviour | None, journal: Journal
) -> RunTrigger:
    """Return what started a run: from its trace if kept, and otherwise from the trigger's description."""
    if run.entity_id.startswith("script."):
        return RunTrigger(user_id=run.user_id)
    trigger: Mapping[str, Any] = trace.trigger if trace else {}
    named = trigger.get("entity_id")
    entity_id = entity_in(run.source) or (named if isinstance(named, str) else None)
    firings = [
        firing
        for firing in (behaviour.firings if behaviour else ())
        if str(firing.index) == str(trigger.get("idx", firing.index)) and firing.subject in (entity_id, None)
    ]
    if not trace:
        firings = [firing for firing in firings if firing.subject == entity_id]
    firing = firings[0] if len({each.index for each in firings}) == 1 else None
    if (state := _as_state(trigger.get("to_state"))) is not None:
        before = _as_state(trigger.get("from_state"))
        moved = before is None or before.state != state.state
        old = before.state if before else None
        return _changed(firing, state.entity_id, state.state if moved else None, state.context.user_id, old)
    if entity_id and not (run.source or "").startswith("time"):
        changes = reversed(journal.changes.get(entity_id, ()))
        earlier = (each for each in changes if each.context_id == run.cause and each.time <= run.time)
        if known := next(earlier, None):
            return _changed(
                firing, entity_id, None if known.attribute else known.state, known.user_id, known.old
            )
        only = firing.states[0] if firing and len(firing.states) == 1 and not firing.attribute else None
        return _changed(firing, entity_id, only, None)
    # The trace of a run whose variables failed has no trigger at all.
    if run.source is None and not trigger.get("platform") and (trigger or not trace):
        users = (call.context.user_id for call in journal.calls if call.context.id == run.cause)
        return RunTrigger(user_id=next(users, None), by_hand=True)
    context = getattr(trigger.get("event"), "context", None)
    return RunTrigger(firing=firing, user_id=context.user_id if context else None)


def is_a_return(entity_id: str, old: object, new: str) -> bool:
    """Whether a change only ends a dropout. For a button or a helper, `unknown` means not yet used."""
    was_unused = old == STATE_UNKNOWN and (is_helper(entity_id) or domain_of(entity_id) in PRESSED)
    return old in DOWN and new not in DOWN and not was_unused


def _as_state(value: Any) -> State | None:
    return State.from_dict(value) if isinstance(value, dict) else value


def _changed(
    firing: Firing | None, entity_id: str, state: str | None, user_id: str | None, old: object = None
) -> RunTrigger:
    # The state of a button or an event is only the time of its last use.
    if state and is_a_return(entity_id, old, state):
        arguments = {"entity": NamedTarget(entity_id), "old": Value(Var(entity_id), old)}
        change, user_id = text("why_came_back", **arguments), None
    elif state is None or entity_id.startswith(("button.", "event.", "input_button.", "scene.")):
        change = text("why_changed", entity=NamedTarget(entity_id))
    else:
        change = text("why_changed_to", entity=NamedTarget(entity_id), value=Value(Var(entity_id), state))
    return RunTrigger(change, firing, entity_id, user_id, state)

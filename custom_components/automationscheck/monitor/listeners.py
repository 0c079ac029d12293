"""Listens to runs, action calls and state changes. This runs for every run, so the usual path is short."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE, EVENT_STATE_CHANGED
from homeassistant.core import CALLBACK_TYPE, CoreState, Event, EventStateChangedData, HassJobType, callback
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.util import dt as dt_util

from ..engine.domains.actions import ACTIONS
from ..engine.logic.formulas import STATE
from ..engine.logic.value_sets import DOWN
from ..load.live.call_effects import async_targets_of
from ..load.live.recorder import RecorderReader
from ..load.live.traces import async_ran_since
from .context import MonitorContext
from .detectors.breaches import BreachDetector
from .detectors.conflicts import CAUSES, ConflictDetector
from .detectors.failed_and_dropped_runs import ErrorDetector
from .detectors.loops import LoopDetector
from .detectors.reconnects import ReconnectDetector
from .detectors.reversals import ReversalDetector
from .journal import HeldState, JournalChange, JournalRun, changed_setting

_MAX_DISCOVERED = 500
_MESSAGES = ("assist_satellite", "notify", "persistent_notification", "telegram_bot", "tts")
_HEARD = frozenset({*ACTIONS, *_MESSAGES, "scene"})


@callback
def _can_set(call: Mapping[str, Any]) -> bool:
    return call["domain"] in _HEARD


class EventListeners:
    """Writes events to the journal, and passes each detector those that concern it."""

    def __init__(self, context: MonitorContext, woken: Callable[[], None]) -> None:
        """`woken` is called on the first run after `asleep` was set."""
        self.asleep = True
        self.errors, self.conflicts = ErrorDetector(context), ConflictDetector(context)
        self._loops, self._reversals = LoopDetector(context), ReversalDetector(context)
        self.reconnects, self.breaches = ReconnectDetector(context), BreachDetector(context)
        self._context, self._journal, self._woken = context, context.journal, woken
        self._hass, self._runs = context.hass, context.journal.runs
        self._discovered: set[str] = set()
        """The entities that a run was seen to command, although the check could not resolve them."""
        self._following: dict[frozenset[str], CALLBACK_TYPE] = {}
        """How to unsubscribe from each batch of entities. One listener each would take too much memory."""
        bus = self._hass.bus
        self._listeners = [
            bus.async_listen("automation_triggered", self._on_run),
            bus.async_listen("script_started", self._on_script),
            bus.async_listen(EVENT_CALL_SERVICE, self._on_call, _can_set),
        ]
        # Until the first check says which entities matter, any return and any run's change may.
        self._of_inputs = bus.async_listen(EVENT_STATE_CHANGED, self._on_early_change, self._is_early_news)
        self._inputs: set[str] | None = None

    @callback
    def _is_early_news(self, data: EventStateChangedData) -> bool:
        old, new = data["old_state"], data["new_state"]
        return new is not None and (
            new.context.id in self._runs or old is None or old.state in DOWN or new.state in DOWN
        )

    @callback
    def _on_early_change(self, event: Event[EventStateChangedData]) -> None:
        old, new = event.data["old_state"], event.data["new_state"]
        assert new
        if new.context.id in self._runs and new.domain not in ("automation", "script"):
            self._on_change(event)
        if old or self._hass.state is CoreState.running:
            self.reconnects.note(old, new)

    @callback
    def _on_input(self, event: Event[EventStateChangedData]) -> None:
        """Take a change of an entity that triggers are exposed to, or that template conditions read."""
        entity_id, old, new = event.data["entity_id"], event.data["old_state"], event.data["new_state"]
        result = self._context.check_result
        if new and entity_id in result.exposed:
            self.reconnects.note(old, new)
        if old and new and old.state != new.state and (readers := result.readers.get(entity_id)):
            since = old.last_changed_timestamp
            if any(async_ran_since(self._hass, each, since) for each in readers):
                self._journal.read_values[entity_id].append(
                    HeldState(since, new.last_changed_timestamp, old.state)
                )

    @callback
    def _async_follow_inputs(self) -> None:
        result, reader = self._context.check_result, RecorderReader.of(self._hass)
        unrecorded = {each for each in result.readers if not (reader and reader.records(each))}
        if (inputs := unrecorded | result.exposed.keys()) != self._inputs:
            self._of_inputs()
            self._inputs = inputs
            self._of_inputs = async_track_state_change_event(
                self._hass, inputs, self._on_input, HassJobType.Callback
            )
        for entity_id in self._journal.read_values.keys() - inputs:
            del self._journal.read_values[entity_id]

    @callback
    def async_fit(self, routines: set[str]) -> list[str]:
        """Drop the entities and routines that the latest check lacks. Return the new entities to follow."""
        self._async_follow_inputs()
        wanted = self._context.check_result.commanded | self._discovered
        followed = self._journal.followed_since
        for batch in [each for each in self._following if not each <= wanted]:
            self._following.pop(batch)()
            self._subscribe(batch & wanted)
            for entity_id in batch - wanted:
                del followed[entity_id]
        self._journal.fit(routines, wanted)
        self._reversals.forget()
        self.conflicts.forget()
        self.errors.keep_only(routines)
        return list(wanted - followed.keys())

    @callback
    def async_follow(self, entity_ids: Iterable[str]) -> None:
        """Start recording these entities' changes. Home Assistant indexes them, so others cost nothing."""
        followed = self._journal.followed_since
        new = frozenset(each for each in entity_ids if each not in followed)
        followed |= dict.fromkeys(new, dt_util.utcnow().timestamp())
        self._subscribe(new)

    def _subscribe(self, batch: frozenset[str]) -> None:
        if batch and self._listeners:
            stop = async_track_state_change_event(self._hass, batch, self._on_change, HassJobType.Callback)
            self._following[batch] = stop

    @callback
    def async_stop(self) -> None:
        """Stop listening."""
        self.breaches.stop()
        for stop in (*self._listeners, *self._following.values(), self._of_inputs):
            stop()
        self._listeners, self._following, self._of_inputs = [], {}, lambda: None

    @callback
    def _on_run(self, event: Event[Any]) -> None:
        data, context, time = event.data, event.context, event.time_fired_timestamp
        cause, first = context.parent_id, self.conflicts.first
        run = JournalRun(context.id, data["entity_id"], time, data.get("source"), cause)
        self._keep(run)
        if cause in self._runs:
            parent = self._runs[cause]
            run.follow(parent)
            self._loops.link(run, parent)
        if first.setdefault(cause or int(time), run) is not run:
            self.conflicts.join(cause or int(time), run)
        elif len(first) > CAUSES:
            self.conflicts.drop_old_causes()

    @callback
    def _on_script(self, event: Event[Any]) -> None:
        context, entity_id = event.context, event.data["entity_id"]
        self.breaches.note_script(entity_id, context.id)
        if context.id in self._runs:
            self.errors.started[entity_id] += 1
        else:
            time = event.time_fired_timestamp
            run = JournalRun(context.id, entity_id, time, None, context.parent_id, user_id=context.user_id)
            self._keep(run)

    def _keep(self, run: JournalRun) -> None:
        journal = self._journal
        self._runs[run.id] = run
        recent = journal.recent[run.entity_id]
        recent.append(run)
        if len(recent) > journal.runs_each:
            self._runs.pop(recent.popleft().id, None)
        self.errors.started[run.entity_id] += 1
        if self.asleep:
            self.asleep = False
            self._woken()

    @callback
    def _on_call(self, event: Event[Any]) -> None:
        if (run := self._runs.get(event.context.id)) is None:
            # Only the call's context shows who ran an automation by hand, or through which scene.
            if event.context.user_id and event.data["domain"] in ("automation", "scene"):
                self._journal.calls.append(event)
            return
        if event.data["domain"] in _MESSAGES:
            run.mattered = run.mattered or event.data["service"] not in ("dismiss", "dismiss_all")
            return
        self._journal.calls.append(event)
        run.called = event.time_fired_timestamp
        if event.data["domain"] in self.breaches.by_domain:
            self.breaches.note_call(run, event)
        if run.member:
            self.conflicts.record_call(run.member, event)
        if run.entity_id in self._context.check_result.unresolved and len(self._discovered) < _MAX_DISCOVERED:
            targets = async_targets_of(self._hass, self._context.check_result.catalog, event.data)
            new = [entity_id for entity_id in targets if entity_id not in self._journal.followed_since]
            self._discovered.update(new)
            self.async_follow(new)

    @callback
    def _on_change(self, event: Event[EventStateChangedData]) -> None:
        data, context = event.data, event.context
        old, new, entity_id = data["old_state"], data["new_state"], data["entity_id"]
        if new is None:
            return
        run, time, user_id = self._runs.get(context.id), event.time_fired_timestamp, context.user_id
        changes = self._journal.changes.get(entity_id)
        last = changes[-1] if changes else None
        if old is None:
            name, before, now, run = STATE, None, new.state, None
        elif old.state != new.state:
            name, before, now = STATE, old.state, new.state
        elif not (run or user_id) or (setting := changed_setting(old, new)) is None:
            return
        elif last and last.context_id == context.id and not (run and run.called > last.time):
            return  # A moving cover reports each position that it passes.
        else:
            name, before, now = setting, old.attributes[setting], new.attributes[setting]
        is_origin = context.origin_event is event and not context.parent_id
        change = JournalChange(time, name, before, now, new.state, run, user_id, context.id, is_origin)
        (changes or self._journal.first_change(entity_id)).append(change)
        if run:
            run.mattered = True
        if run and last and (earlier := last.run) and earlier is not run:
            # Skip the usual case: the same automation again, started by a press or by motion.
            usual = run.source in self._reversals.unaffected and run.entity_id == earlier.entity_id
            if run.parent or not usual:
                self._reversals.note(entity_id, last, earlier, change, run)

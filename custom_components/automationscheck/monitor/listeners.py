"""The listeners. They run for every run of every automation, so their usual way is a few look-ups long."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, HassJobType, callback
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.util import dt as dt_util

from ..engine.domains.actions import ACTIONS
from ..engine.logic.formulas import STATE
from ..load.live.call_effects import async_targets_of
from .context import MonitorContext
from .detectors.conflicts import CAUSES, ConflictDetector
from .detectors.errors import ErrorDetector
from .detectors.loops import LoopDetector
from .detectors.reversals import ReversalDetector
from .journal import JournalChange, JournalRun, changed_setting

_MAX_DISCOVERED = 500


@callback
def _can_set(call: Mapping[str, Any]) -> bool:
    return call["domain"] in ACTIONS


class EventListeners:
    """Writes the journal, and tells each watcher of what concerns it."""

    def __init__(self, post: MonitorContext, woken: Callable[[], None]) -> None:
        """`woken` is called on the first run after `asleep` was set."""
        self.asleep = True
        self.endings, self.meetings = ErrorDetector(post), ConflictDetector(post)
        self._laps, self._reversals = LoopDetector(post), ReversalDetector(post)
        self._post, self._journal, self._woken = post, post.journal, woken
        self._runs = post.journal.runs
        self._discovered: set[str] = set()
        """The entities that only a run has named."""
        self._following: dict[frozenset[str], CALLBACK_TYPE] = {}
        """In batches, since a listener for each entity would be most of what watching holds."""
        bus = post.hass.bus
        self._listeners = [
            bus.async_listen("automation_triggered", self._on_run),
            bus.async_listen("script_started", self._on_script),
            bus.async_listen(EVENT_CALL_SERVICE, self._on_call, _can_set),
        ]

    @callback
    def async_fit(self, routines: set[str]) -> list[str]:
        """After a check. Returns the entities that are still to be followed."""
        wanted = self._post.check_result.commanded | self._discovered
        followed = self._journal.followed_since
        for batch in [each for each in self._following if not each <= wanted]:
            self._following.pop(batch)()
            self._subscribe(batch & wanted)
            for entity_id in batch - wanted:
                del followed[entity_id]
        self._journal.fit(routines, wanted)
        self._reversals.forget()
        self.endings.forget(routines)
        return list(wanted - followed.keys())

    @callback
    def async_follow(self, entity_ids: Iterable[str]) -> None:
        """Through the index that Home Assistant keeps anyway, so no other entity costs anything."""
        followed = self._journal.followed_since
        new = frozenset(each for each in entity_ids if each not in followed)
        followed |= dict.fromkeys(new, dt_util.utcnow().timestamp())
        self._subscribe(new)

    def _subscribe(self, batch: frozenset[str]) -> None:
        if batch and self._listeners:
            hass = self._post.hass
            self._following[batch] = async_track_state_change_event(
                hass, batch, self._on_change, HassJobType.Callback
            )

    @callback
    def async_stop(self) -> None:
        """Stop listening."""
        for stop in (*self._listeners, *self._following.values()):
            stop()
        self._listeners, self._following = [], {}

    @callback
    def _on_run(self, event: Event[Any]) -> None:
        data, context, time = event.data, event.context, event.time_fired_timestamp
        cause, first = context.parent_id, self.meetings.first
        run = JournalRun(context.id, data["entity_id"], time, data.get("source"), cause)
        self._keep(run)
        if cause in self._runs:
            parent = self._runs[cause]
            run.follow(parent)
            self._laps.link(run, parent)
        if first.setdefault(cause or int(time), run) is not run:
            self.meetings.join(cause or int(time), run)
        elif len(first) > CAUSES:
            self.meetings.tidy()

    @callback
    def _on_script(self, event: Event[Any]) -> None:
        context, entity_id = event.context, event.data["entity_id"]
        if context.id in self._runs:
            self.endings.started[entity_id] += 1
        else:
            time = event.time_fired_timestamp
            self._keep(
                JournalRun(context.id, entity_id, time, None, context.parent_id, user_id=context.user_id)
            )

    def _keep(self, run: JournalRun) -> None:
        journal = self._journal
        self._runs[run.id] = run
        recent = journal.recent[run.entity_id]
        recent.append(run)
        if len(recent) > journal.runs_each:
            self._runs.pop(recent.popleft().id, None)
        self.endings.started[run.entity_id] += 1
        if self.asleep:
            self.asleep = False
            self._woken()

    @callback
    def _on_call(self, event: Event[Any]) -> None:
        if (run := self._runs.get(event.context.id)) is None:
            # Only the call tells who ran an automation by hand.
            if event.context.user_id and event.data["domain"] == "automation":
                self._journal.calls.append(event)
            return
        self._journal.calls.append(event)
        run.called = event.time_fired_timestamp
        if run.guest:
            self.meetings.hear(run.guest, event)
        if run.entity_id in self._post.check_result.unresolved and len(self._discovered) < _MAX_DISCOVERED:
            targets = async_targets_of(self._post.hass, self._post.check_result.catalog, event.data)
            new = [entity_id for entity_id in targets if entity_id not in self._journal.followed_since]
            self._discovered.update(new)
            self.async_follow(new)

    @callback
    def _on_change(self, event: Event[EventStateChangedData]) -> None:
        data, context = event.data, event.context
        old, new, entity_id = data["old_state"], data["new_state"], data["entity_id"]
        if old is None or new is None:
            return
        run, time = self._runs.get(context.id), event.time_fired_timestamp
        changes = self._journal.changes.get(entity_id)
        last = changes[-1] if changes else None
        if old.state != new.state:
            name, before, now = STATE, old.state, new.state
        elif not (run or context.user_id) or (setting := changed_setting(old, new)) is None:
            return
        elif last and last.context_id == context.id and not (run and run.called > last.time):
            return  # A cover reports each step of its way.
        else:
            name, before, now = setting, old.attributes[setting], new.attributes[setting]
        unasked = context.origin_event is event and not context.parent_id
        change = JournalChange(time, name, before, now, new.state, run, context.user_id, context.id, unasked)
        (changes or self._journal.first_change(entity_id)).append(change)
        if run and last and (earlier := last.run) and earlier is not run:
            # Most often it is one automation again, in answer to a press or to motion.
            usual = run.source in self._reversals.innocent and run.entity_id == earlier.entity_id
            if run.parent or not usual:
                self._reversals.note(entity_id, last, earlier, change, run)

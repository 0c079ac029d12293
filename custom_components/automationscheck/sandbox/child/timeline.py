"""Records the runs, calls and changes of a play, and stands in for the actions that must not happen."""

from collections.abc import Callable
from contextvars import ContextVar
import random
from typing import Any

from homeassistant.components.trace.models import ActionTrace
from homeassistant.const import ENTITY_MATCH_ALL, EVENT_CALL_SERVICE, EVENT_STATE_CHANGED
from homeassistant.core import Context, HomeAssistant, State, SupportsResponse, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids
from homeassistant.helpers.trace import trace_id_get
import probatio

from ...engine.config.key_spellings import TARGET_KEYS
from ...engine.model.trace import DROPPED
from ...load.ha_internals.private_attributes import live_entity
from ...load.live.traces import has_hitch, read_trace
from .clock import Clock
from .integrations import ENTITY_DOMAINS
from .runaways import CALL_WORK, RunawayGuard

_GENERIC = (
    "homeassistant.toggle",
    "homeassistant.turn_off",
    "homeassistant.turn_on",
    "homeassistant.update_entity",
)
_NOTIFY = probatio.Schema({probatio.Required("message"): object}, extra=probatio.ALLOW_EXTRA)
_calling: ContextVar[object] = ContextVar("calling", default=None)


class TimelineRecorder:
    """Listens to a play. Its entries are plain data, which the parent puts into words."""

    hass: HomeAssistant

    def __init__(self, job: dict[str, Any], play: dict[str, Any], clock: Clock) -> None:
        self.is_muted = True
        self.is_recording = self.is_stopping = False
        self.guard = RunawayGuard(clock, len(play["parts"]))
        self.entries: list[dict[str, Any]] = []
        self.left_out = 0
        self.changed: dict[str, dict[str, Any]] = {}
        """The latest change of each entity whose state has changed."""
        self.digests: dict[str, int] = {}
        """For each entity and each `event <type>`, a hash of all that happened to it, and when."""
        self.lanes: dict[str, list[dict[str, Any]]] = {name: [] for name in play["lanes"]}
        """The states of some entities over time, up to a limit for each."""
        self.stood_in: set[str] = set()
        """The actions that were called and had no effect here."""
        self.zero = 0.0
        self._clock, self._actions = clock, job["actions"]
        self._kinds, self._most = play["kinds"], play["most_entries"]
        self._longest_lane = play["longest_lane"]
        self._before_restart: dict[str, State] = {}
        self._is_starting = True
        self._stand_ins: set[str] = set()

    def listen(self, hass: HomeAssistant) -> None:
        """Follow this instance. After a restart, what differs from the earlier one counts as a change."""
        self.hass, self._stand_ins, self._is_starting = hass, set(), False
        for state in hass.states.async_all() if self._before_restart else ():
            self._add_change(self._before_restart.get(state.entity_id), state)

    def begin(self) -> None:
        """Start recording, now that the copy is set up."""
        self.zero, self.is_muted, self.is_recording = self._clock.elapsed, False, True
        for state in filter(None, map(self.hass.states.get, self.lanes)):
            self._add_to_lane(state)

    def _add_to_lane(self, state: State) -> None:
        lane = self.lanes.get(state.entity_id)
        if lane is not None and self.is_recording and len(lane) < self._longest_lane:
            lane.append(self.add("", state.entity_id, state.context, state=state.state))

    def stopping(self) -> None:
        """Note that a restart begins."""
        self.is_stopping = True
        self._before_restart = {each.entity_id: each for each in self.hass.states.async_all()}

    def stopped(self) -> None:
        """Note that the instance has stopped. The next one's entities are not new when it adds them."""
        self.is_stopping, self._is_starting = False, True

    def add(self, kind: str, entity_id: str | None, context: Context, **details: Any) -> dict[str, Any]:
        """Add an entry, if its kind is wanted and there is room."""
        entry = {
            "seconds": self._clock.elapsed - self.zero,
            "kind": kind,
            "entity_id": entity_id,
            "behind": sorted(self.guard.behind(context)),
            **details,
        }
        if self.is_recording and kind in self._kinds:
            if len(self.entries) < self._most:
                self.entries.append(entry)
            else:
                self.left_out += 1
        return entry

    def step_began(self) -> None:
        """Count a condition or step. Each gets a time of its own, by which a trace is put in order."""
        self._clock.elapsed += 1e-6
        self.guard.spend(1)

    def event_fired(self, event_type: str, data: Any, context: Context | None) -> None:
        """Record a change or the start of a run."""
        if event_type == EVENT_STATE_CHANGED and not self._is_starting:
            self.guard.spend(1)
            if isinstance(data.get("new_state"), State):
                self._add_change(data["old_state"], data["new_state"])
        elif event_type in ("automation_triggered", "script_started") and context and "entity_id" in data:
            self.guard.run_began(data["entity_id"], context)
            # So two plays draw the same numbers, even if one of them has more runs.
            random.seed(f"{data['entity_id']} {round(self._clock.timestamp())}")
            self.add("run", data["entity_id"], context, source=data.get("source"))
        elif (
            event_type not in (EVENT_CALL_SERVICE, EVENT_STATE_CHANGED)
            and context
            and self.guard.behind(context)
        ):
            self._digest(f"event {event_type}", str(data))

    def _digest(self, name: str, *values: str) -> None:
        if self.is_recording:
            self.digests[name] = hash((self.digests.get(name, 0), round(self._clock.elapsed), values))

    def _add_change(self, old: State | None, new: State) -> None:
        if old is None or old.state != new.state:
            self._add_to_lane(new)
        if "change" not in self._kinds:
            self._digest(
                new.entity_id, new.state, str(new.attributes) if self.guard.behind(new.context) else ""
            )
        if not self.is_recording or "change" not in self._kinds:
            return
        if old is None or old.state != new.state:
            # That a script is on only repeats its run.
            kind = "change" if new.domain != "script" else ""
            self.changed[new.entity_id] = self.add(kind, new.entity_id, new.context, values={"": new.state})
        elif new.domain in ENTITY_DOMAINS and self.guard.behind(new.context):
            values = {key: value for key, value in new.attributes.items() if old.attributes.get(key) != value}
            if values := {
                key: value for key, value in values.items() if isinstance(value, (str, int, float))
            }:
                self.add("change", new.entity_id, new.context, values=values)

    def trace_finished(self, trace: ActionTrace) -> None:
        """Record a run that did not simply run to its end."""
        if not self.is_recording or "trace" not in self._kinds or not (self.is_stopping or has_hitch(trace)):
            return
        if len(self.entries) >= self._most:
            self.left_out += 1
            return
        run = read_trace(trace)
        steps = [step._replace(result=_without_payloads(step.result)) for step in run.steps]
        read = (each for step in steps for each in step.result.get("entities") or ())
        self.add(
            "trace",
            self._routine(trace.key),
            trace.context,
            execution=run.execution,
            error=run.error,
            steps=[] if run.execution in DROPPED else steps,
            read={each: state.state for each in read if (state := self.hass.states.get(each))},
            by_restart=self.is_stopping,
        )

    def _routine(self, trace_key: str) -> str | None:
        domain, _, unique_id = trace_key.partition(".")
        return er.async_get(self.hass).async_get_entity_id(domain, domain, unique_id)

    async def async_call(
        self,
        real: Callable[..., Any],
        domain: str,
        service: str,
        service_data: dict[str, Any] | None = None,
        blocking: bool = False,
        context: Context | None = None,
        target: dict[str, Any] | None = None,
        return_response: bool = False,
    ) -> Any:
        """Record a call that a step makes, and carry it out if that stays inside the copy."""
        action, run = f"{domain}.{service}".lower(), trace_id_get()
        self.guard.spend(CALL_WORK)
        self._stand_in_for(action)
        if run and run != _calling.get():
            self.add_call(self._routine(run[0]), action, (service_data or {}) | (target or {}), context)
        token = _calling.set(run)
        try:
            return await real(domain, service, service_data, blocking, context, target, return_response)
        except NotImplementedError:
            self.stood_in.add(action)
            return {} if return_response else None
        finally:
            _calling.reset(token)

    def add_call(
        self, caller: str | None, action: str, data: dict[str, Any], context: Context | None
    ) -> None:
        """Add the entry for a call."""
        targets, domain = self._targets(action, data), action.partition(".")[0]
        if any(
            each.startswith(f"{domain}.")
            and not live_entity(self.hass, domain, each)
            and self.hass.states.get(each)
            for each in targets
        ):
            self.stood_in.add(action)
        own = {key: value for key, value in data.items() if key not in TARGET_KEYS or not targets}
        self.add("call", caller, context or Context(), action=action, targets=targets, data=own)

    def _stand_in_for(self, action: str) -> None:
        """Register a harmless action for one that the home has and the copy lacks or must not carry out."""
        hass, (domain, _, service) = self.hass, action.partition(".")
        if action in self._stand_ins:
            return
        if hass.services.has_service(domain, service):
            if service != "reload" and (domain != "homeassistant" or action in _GENERIC):
                return
        elif action not in self._actions if self._actions else domain in hass.config.components:
            return

        @callback
        def record(_: object) -> dict[str, Any]:
            self.stood_in.add(action)
            return {}

        response = SupportsResponse(self._actions.get(action, SupportsResponse.OPTIONAL))
        hass.services.async_register(
            domain, service, record, _NOTIFY if domain == "notify" else None, response
        )
        self._stand_ins.add(action)

    def _targets(self, action: str, data: dict[str, Any]) -> list[str]:
        """Return the entities that a call reaches, with groups opened."""
        hass, domain = self.hass, action.partition(".")[0]
        if data.get("entity_id") == ENTITY_MATCH_ALL:
            return sorted(hass.states.async_entity_ids(domain))
        try:
            named = async_extract_referenced_entity_ids(hass, TargetSelection(data))
            todo = [each for each in named.referenced | named.indirectly_referenced if "." in each]
        except AttributeError, TypeError:  # The schema refuses the call next.
            return []
        found, seen = set(), set()
        while todo:
            state = hass.states.get(entity_id := todo.pop())
            members = state.attributes.get("entity_id") if state and state.domain != "scene" else None
            if not isinstance(members, (list, tuple)) or not members:
                found.add(entity_id)
            elif entity_id not in seen:
                seen.add(entity_id)
                todo += members
        has_entities = domain in ENTITY_DOMAINS or hass.states.async_entity_ids_count(domain)
        return sorted(each for each in found if not has_entities or each.startswith(f"{domain}."))


def _without_payloads(result: Any) -> dict[str, Any]:
    """Return a step's result without a call's data and a wait's trigger, which can be large."""
    wait = result.get("wait")
    brief = {key: None if key in ("event_data", "params") else value for key, value in result.items()}
    return brief | ({"wait": {key: wait.get(key) for key in ("completed", "remaining")}} if wait else {})

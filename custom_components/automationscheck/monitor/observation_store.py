"""Stores the faults observed in real runs. They survive a restart, and expire on an edit or after a week."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util
import probatio

from ..engine.config.tree_nodes import Config
from ..engine.config.walk import mapped
from ..engine.model.home import Routine
from ..engine.observations.model import FAILURES, GROWING, Observation, Participant
from ..load.live.traces import async_live_routine, async_routine_by_key
from ..runtime.store import StoredData

MAX_OBSERVATIONS = 300
_WEEK = 7 * 24 * 3600
# A runaway loop may end in a power cut, so a new fault is saved soon. A higher count can wait.
# A user who tries a fault out expects to see its count go up.
_COUNTED_AT_ONCE = 10
_SAVE_NEW, _SAVE_COUNTS = 30, 3600
_PAIRS = [probatio.ExactSequence([str, str])]
_OBSERVATION = probatio.Schema(
    {
        **dict.fromkeys(("kind", "subject", "attribute", "cause"), str),
        **dict.fromkeys(("places", "traces", "versions"), _PAIRS),
        **dict.fromkeys(("proven", "of_the_action"), bool),
        "routines": probatio.All([str], probatio.Length(min=1)),
        "named": [str],
        "shares": [probatio.ExactSequence([str, int, probatio.Maybe(str)])],
        "times": int,
        "last": probatio.Any(int, float),
    },
    required=True,
)


class ObservationStore(StoredData):
    """Stores observations. It calls `changed` with True for a fault's first times, and later with False."""

    KEY = "evidence"

    def __init__(self, hass: HomeAssistant, changed: Callable[[bool], None] = lambda _: None) -> None:
        super().__init__(hass)
        self.confirmable: Callable[[], set[tuple[str, str]]] = set
        """Returns the pairs of observation kind and routine key that would confirm a finding."""
        self._changed = changed
        self._by_identity: dict[tuple[object, ...], Observation] = {}
        self._versions: dict[str, tuple[Config, str]] = {}
        self._secret_keys: dict[str, str] = {}
        """The placeholder that is stored for the key of each automation whose id is a secret."""

    def _restore(self, data: dict[str, Any]) -> None:
        """Load the stored observations. A damaged one is left out, since losing one costs little."""
        automations = self._hass.states.async_entity_ids("automation")
        routines = (async_live_routine(self._hass, each) for each in automations)
        self._secret_keys = {each.key: each.stored_key for each in routines if each and each.secret_id}
        keys = {stored: key for key, stored in self._secret_keys.items()}
        for stored in data["marks"]:
            with suppress(probatio.Invalid):
                observation = _from_stored(_with_keys(_OBSERVATION(stored), keys))
                self._by_identity[observation.identity] = observation

    def get(self, kind: str, routine: Routine) -> Observation | None:
        """Return a routine's proven observation of this kind, unless it has expired or been outdated."""
        observation = self._by_identity.get(Observation(kind, (routine.key,)).identity)
        return observation if observation and observation.proven and self._is_valid(observation) else None

    @callback
    def async_add(self, observation: Observation, *, again: bool = True) -> None:
        """Record an observation, unless it neither proves nor confirms a finding.

        Without `again`, the fault is only continuing and its count stays.
        """
        kinds = ((observation.kind, key) for key in observation.routines)
        if (
            not observation.proven
            and observation.kind not in GROWING
            and self.confirmable().isdisjoint(kinds)
        ):
            return
        earlier = self._by_identity.pop(observation.identity, None)
        if earlier and not self._is_valid(earlier):
            earlier = None
        keys = dict.fromkeys((*observation.routines, *(key for key, _ in observation.places)))
        self._by_identity[observation.identity] = replace(
            observation,
            times=earlier.times + again if earlier else observation.times,
            proven=observation.proven or bool(earlier and earlier.proven),
            versions=tuple((key, self._version(key) or "") for key in keys),
        )
        if len(self._by_identity) > MAX_OBSERVATIONS:
            del self._by_identity[next(iter(self._by_identity))]
        is_new = not earlier or observation.proven > earlier.proven
        self._async_changed(
            is_new=is_new, is_early=bool(again and earlier and earlier.times < _COUNTED_AT_ONCE)
        )

    def holds(self, observation: Observation) -> bool:
        """Whether a fault is stored with the same places and values, and at least as well proven."""
        stored = self._by_identity.get(observation.identity)
        return (
            stored is not None
            and (stored.places, stored.shares) == (observation.places, observation.shares)
            and stored.proven >= observation.proven
            and dt_util.utcnow().timestamp() - stored.last < _WEEK
        )

    @callback
    def async_count(
        self, observation: Observation, times: int, traces: tuple[tuple[str, str], ...], time: float
    ) -> None:
        """Count more times of a fault that the store `holds`. This is far cheaper than `async_add`."""
        stored = self._by_identity.pop(identity := observation.identity)
        newest = replace(stored, traces=traces, last=time) if time >= stored.last else stored
        self._by_identity[identity] = replace(newest, times=stored.times + times)
        self._async_changed(is_new=False, is_early=stored.times < _COUNTED_AT_ONCE)

    def earlier(self, observation: Observation) -> Observation | None:
        """Return what is stored of the same fault, proven or not."""
        found = self._by_identity.get(observation.identity)
        return found if found and self._is_valid(found) else None

    def of_kind(self, kind: str) -> list[Observation]:
        """Return all valid observations of one kind."""
        return [each for each in self._by_identity.values() if each.kind == kind and self._is_valid(each)]

    @callback
    def async_forget(self, observation: Observation) -> None:
        """Drop an observation whose fault has ended."""
        if self._by_identity.pop(observation.identity, None):
            self._async_changed(is_new=observation.proven)

    @callback
    def async_unprove(self, observation: Observation) -> None:
        """Set an observation back to unproven. It is kept, with any Ignore, since the fault may return."""
        self._by_identity[observation.identity] = replace(observation, proven=False, times=FAILURES - 1)
        self._async_changed(is_new=True)

    @callback
    def async_observations(self) -> list[Observation]:
        """Return the observations that are still valid, and drop the others."""
        valid = {key: each for key, each in self._by_identity.items() if self._is_valid(each)}
        if len(valid) < len(self._by_identity):
            self._by_identity = valid
            self._async_save_within(_SAVE_NEW)
        used = {key for observation in valid.values() for key, _ in observation.versions}
        self._versions = {key: version for key, version in self._versions.items() if key in used}
        return list(valid.values())

    def _is_valid(self, observation: Observation) -> bool:
        """Whether the observation is recent and its routines are unedited. A missing one may be reloading."""
        fresh = dt_util.utcnow().timestamp() - observation.last < _WEEK
        return fresh and all(self._version(key) in (None, digest) for key, digest in observation.versions)

    def _version(self, key: str) -> str | None:
        if (routine := async_routine_by_key(self._hass, key)) is None:
            return None
        if routine.secret_id and key not in self._secret_keys:
            self._secret_keys[key] = routine.stored_key
            self._async_save_within(_SAVE_NEW)  # The id may have been stored before it was made a secret.
        if key not in self._versions or self._versions[key][0] is not routine.config:
            self._versions[key] = routine.config, sha256(repr(routine.config).encode()).hexdigest()[:16]
        return self._versions[key][1]

    @callback
    def _async_changed(self, *, is_new: bool, is_early: bool = False) -> None:
        self._async_save_within(_SAVE_NEW if is_new else _SAVE_COUNTS)
        self._changed(is_new or is_early)

    def _dump(self) -> dict[str, Any]:
        stored = map(_as_stored, self._by_identity.values())
        return {"marks": [_with_keys(each, self._secret_keys) for each in stored]}


def _as_stored(observation: Observation) -> dict[str, Any]:
    stored = asdict(observation) | {"shares": list(map(list, observation.shares))}
    del stored["complaint"]
    return stored


def _with_keys(stored: Any, keys: dict[str, str]) -> Any:
    """Return a copy of stored data in which each of these routine keys is replaced."""
    return mapped(stored, lambda each: keys.get(each, each))


def _from_stored(stored: dict[str, Any]) -> Observation:
    observation = Observation(**{name: _frozen(value) for name, value in stored.items()})
    participants = tuple(Participant(*each) for each in observation.shares)
    return replace(observation, shares=participants, last=float(observation.last))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value

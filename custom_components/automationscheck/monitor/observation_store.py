"""The marks that runs have left. They last through a restart, until an edit or for a week."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util
import probatio

from ..engine.config.nodes import Config
from ..engine.config.walk import mapped
from ..engine.model.home import Routine
from ..engine.observations.model import FAILURES, Observation, Participant
from ..load.live.traces import async_live_routine, async_routine_by_key
from ..runtime.store import StoredData

MAX_MARKS = 300
_WEEK = 7 * 24 * 3600
# A runaway loop may end in a power cut, so news is written soon. A higher count can wait.
_SAVE_NEWS, _SAVE_COUNTS = 30, 3600
_PAIRS = [probatio.ExactSequence([str, str])]
_MARK = probatio.Schema(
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
    """Stores what runs have shown. It calls `changed` with True for a new fault, and False for a repeat."""

    KEY = "evidence"

    def __init__(self, hass: HomeAssistant, changed: Callable[[bool], None] = lambda _: None) -> None:
        super().__init__(hass)
        self.suspects: Callable[[], set[tuple[str, str]]] = set
        """As in `Outlook`."""
        self._changed = changed
        self._marks: dict[tuple[object, ...], Observation] = {}
        self._versions: dict[str, tuple[Config, str]] = {}
        self._secret_keys: dict[str, str] = {}
        """What the store holds in place of the key of each automation whose id is a secret."""

    def _restore(self, data: dict[str, Any]) -> None:
        """A damaged observation is left out, since losing one costs little."""
        routines = (
            async_live_routine(self._hass, each) for each in self._hass.states.async_entity_ids("automation")
        )
        self._secret_keys = {each.key: each.stored_key for each in routines if each and each.secret_id}
        keys = {stored: key for key, stored in self._secret_keys.items()}
        for stored in data["marks"]:
            with suppress(probatio.Invalid):
                mark = _from_stored(_with_keys(_MARK(stored), keys))
                self._marks[mark.identity] = mark

    def get(self, kind: str, routine: Routine) -> Observation | None:
        """The proven mark of one automation or script, unless an edit has outdated it."""
        mark = self._marks.get(Observation(kind, (routine.key,)).identity)
        return mark if mark and mark.proven and self._holds(mark) else None

    @callback
    def async_add(self, mark: Observation, *, again: bool = True) -> None:
        """Unless it happened `again`, it is only going on. What proves or confirms nothing is dropped."""
        if not mark.proven and self.suspects().isdisjoint((mark.kind, key) for key in mark.routines):
            return
        earlier = self._marks.pop(mark.identity, None)
        if earlier and not self._holds(earlier):
            earlier = None
        keys = dict.fromkeys((*mark.routines, *(key for key, _ in mark.places)))
        self._marks[mark.identity] = replace(
            mark,
            times=earlier.times + again if earlier else mark.times,
            proven=mark.proven or bool(earlier and earlier.proven),
            versions=tuple((key, self._version(key) or "") for key in keys),
        )
        if len(self._marks) > MAX_MARKS:
            del self._marks[next(iter(self._marks))]
        self._async_changed(news=not earlier or mark.proven > earlier.proven)

    @callback
    def async_lapse(self, mark: Observation) -> None:
        """It no longer holds, but may again. So it is kept, and with it any Ignore."""
        self._marks[mark.identity] = replace(mark, proven=False, times=FAILURES - 1)
        self._async_changed(news=True)

    @callback
    def async_marks(self) -> list[Observation]:
        """Those that still hold."""
        holding = {identity: mark for identity, mark in self._marks.items() if self._holds(mark)}
        if len(holding) < len(self._marks):
            self._marks = holding
            self._async_save_within(_SAVE_NEWS)
        used = {key for mark in holding.values() for key, _ in mark.versions}
        self._versions = {key: version for key, version in self._versions.items() if key in used}
        return list(holding.values())

    def _holds(self, mark: Observation) -> bool:
        """One that is not loaded may be in the middle of a reload."""
        fresh = dt_util.utcnow().timestamp() - mark.last < _WEEK
        return fresh and all(self._version(key) in (None, version) for key, version in mark.versions)

    def _version(self, key: str) -> str | None:
        if (routine := async_routine_by_key(self._hass, key)) is None:
            return None
        if routine.secret_id:
            self._secret_keys[key] = routine.stored_key
        if key not in self._versions or self._versions[key][0] is not routine.config:
            self._versions[key] = routine.config, sha256(repr(routine.config).encode()).hexdigest()[:16]
        return self._versions[key][1]

    @callback
    def _async_changed(self, *, news: bool) -> None:
        self._async_save_within(_SAVE_NEWS if news else _SAVE_COUNTS)
        self._changed(news)

    def _dump(self) -> dict[str, Any]:
        return {"marks": [_with_keys(_as_stored(mark), self._secret_keys) for mark in self._marks.values()]}


def _as_stored(mark: Observation) -> dict[str, Any]:
    stored = asdict(mark) | {"shares": list(map(list, mark.shares))}
    del stored["complaint"]
    return stored


def _with_keys(stored: Any, keys: dict[str, str]) -> Any:
    """The same data, with each of these keys replaced."""
    return mapped(stored, lambda each: keys.get(each, each))


def _from_stored(stored: dict[str, Any]) -> Observation:
    mark = Observation(**{name: _frozen(value) for name, value in stored.items()})
    return replace(mark, shares=tuple(Participant(*each) for each in mark.shares), last=float(mark.last))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value

"""The marks that runs have left. They last through a restart, until an edit or for a week."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from hashlib import sha256
import logging
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util
import probatio

from ..adapter.traces import async_live_routine, async_routine_by_key
from ..engine.evidence.marks import FAILURES, Mark, Share
from ..engine.model.home import Routine
from ..engine.syntax.nodes import Config

MAX_MARKS = 300
_LOGGER = logging.getLogger(__name__)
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


class Evidence:
    """`changed` is told whether there is news, or only a higher count."""

    def __init__(
        self, hass: HomeAssistant, store: Store[dict[str, Any]], changed: Callable[[bool], None]
    ) -> None:
        self.suspects: Callable[[], set[tuple[str, str]]] = set
        """As in `Outlook`."""
        self._hass, self._store, self._changed = hass, store, changed
        self._marks: dict[tuple[object, ...], Mark] = {}
        self._versions: dict[str, tuple[Config, str]] = {}
        self._save_within: float | None = None
        self._unsaved = False
        self._secret_keys: dict[str, str] = {}
        """What the store holds in place of the key of each automation whose id is a secret."""

    async def async_load(self) -> None:
        """Losing evidence costs little, so what cannot be read is left out."""
        routines = (
            async_live_routine(self._hass, each) for each in self._hass.states.async_entity_ids("automation")
        )
        self._secret_keys = {each.key: each.stored_key for each in routines if each and each.secret_id}
        keys = {stored: key for key, stored in self._secret_keys.items()}
        try:
            for stored in (await self._store.async_load() or {"marks": []})["marks"]:
                with suppress(probatio.Invalid):
                    mark = _from_stored(_with_keys(_MARK(stored), keys))
                    self._marks[mark.identity] = mark
        except Exception as error:
            _LOGGER.warning("What was seen earlier could not be read (%s)", type(error).__name__)

    def get(self, kind: str, routine: Routine) -> Mark | None:
        """The proven mark of one automation or script, unless an edit has outdated it."""
        mark = self._marks.get(Mark(kind, (routine.key,)).identity)
        return mark if mark and mark.proven and self._holds(mark) else None

    @callback
    def async_add(self, mark: Mark, *, again: bool = True) -> None:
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
    def async_lapse(self, mark: Mark) -> None:
        """It no longer holds, but may again. So it is kept, and with it any Ignore."""
        self._marks[mark.identity] = replace(mark, proven=False, times=FAILURES - 1)
        self._async_changed(news=True)

    @callback
    def async_marks(self) -> list[Mark]:
        """Those that still hold."""
        holding = {identity: mark for identity, mark in self._marks.items() if self._holds(mark)}
        if len(holding) < len(self._marks):
            self._marks = holding
            self._async_save(_SAVE_NEWS)
        used = {key for mark in holding.values() for key, _ in mark.versions}
        self._versions = {key: version for key, version in self._versions.items() if key in used}
        return list(holding.values())

    def _holds(self, mark: Mark) -> bool:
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
        self._async_save(_SAVE_NEWS if news else _SAVE_COUNTS)
        self._changed(news)

    @callback
    def _async_save(self, within: float) -> None:
        """Asking the store again would put the write off each time."""
        self._unsaved = True
        if self._save_within is None or within < self._save_within:
            self._save_within = within
            self._store.async_delay_save(self._data, within)

    def _data(self) -> dict[str, Any]:
        self._save_within = None
        return {"marks": [_with_keys(_as_stored(mark), self._secret_keys) for mark in self._marks.values()]}

    async def async_flush(self) -> None:
        """Write now: after a reload, another instance reads the file."""
        if self._unsaved:
            await self._store.async_save(self._data())

    async def async_delete(self) -> None:
        """Delete the file, and any write that is due."""
        self._marks, self._unsaved = {}, False
        await self._store.async_remove()


def _as_stored(mark: Mark) -> dict[str, Any]:
    stored = asdict(mark) | {"shares": list(map(list, mark.shares))}
    del stored["complaint"]
    return stored


def _with_keys(stored: Any, keys: dict[str, str]) -> Any:
    """The same data, with each of these keys replaced."""
    if isinstance(stored, dict):
        return {name: _with_keys(value, keys) for name, value in stored.items()}
    if isinstance(stored, list | tuple):
        return [_with_keys(each, keys) for each in stored]
    return keys.get(stored, stored) if isinstance(stored, str) else stored


def _from_stored(stored: dict[str, Any]) -> Mark:
    mark = Mark(**{name: _frozen(value) for name, value in stored.items()})
    return replace(mark, shares=tuple(Share(*each) for each in mark.shares), last=float(mark.last))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value

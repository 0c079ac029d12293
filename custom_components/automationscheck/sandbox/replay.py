"""Plays recorded history without a draft and with it, and compares the calls of the two plays."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time
import json
import re
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..engine.domains.states import domain_of
from ..engine.model.behaviour import Behaviour
from ..engine.model.home import Home, Routine
from ..engine.model.messages import text
from ..engine.references.names import texts
from ..errors import refusal
from ..load.live.recorder import RecorderReader
from ..render.renderer import Renderer
from .child.integrations import INPUT_HELPERS
from .history import Period, RecordedInput
from .home_copy import HomeCopy
from .job import Job, Play
from .not_simulated import Remark, not_simulated, remark
from .reach import Reach, event
from .scenario import timestamp
from .wording import PlayWording

_DEFAULT_SECONDS = 7 * 86_400
_PROCESSOR_SECONDS = 120
_MOST_CALLS = 200_000
MOST_DIFFERENCES = 2000
_SAME_SECONDS = 1
# A real device answers sooner or later than a stand-in, and the runs that follow it move with it.
_REPRODUCED_SECONDS = 5

type _Entry = dict[str, Any]


def period_of(hass: HomeAssistant, start: datetime | time | None, end: datetime | time | None) -> Period:
    """Return the part of the requested period that the recorder holds, or refuse the request."""
    if "recorder" not in hass.config.components:
        raise refusal("no_recorder")
    zone, now = dt_util.get_default_time_zone(), dt_util.utcnow().timestamp()
    last = min(timestamp(end, zone), now) if end else now
    first = timestamp(start, zone) if start else last - _DEFAULT_SECONDS
    if (first := max(first, RecorderReader(hass).oldest or now)) >= last:
        raise refusal("no_history")
    return Period(first, last)


class ReplayComparison:
    """One replay, from the question to the response. All but `async_read` blocks."""

    def __init__(
        self, copy: HomeCopy, draft: Routine, period: Period, behaviours: Iterable[Behaviour]
    ) -> None:
        self._draft, self._period = draft, period
        self._copies = (copy, copy.with_draft(draft))
        self._reaches = [Reach(each, behaviours) for each in self._copies]
        # Both plays load all that either can reach, so that both get the same input.
        self._reached, other = (each.of([draft.entity_id], ()) for each in self._reaches)
        self._reached.changed |= other.changed
        self._reached.commanded |= other.commanded
        parts = (part for each in self._copies for part in each.parts)
        self._parts = {part for part in parts if not self._reached.changed.isdisjoint(part.provides)}
        self._played = {name for part in self._parts for name in part.provides}
        self._sources = [
            (each, each.sources[name])
            for each in self._reaches
            for name in self._played & each.sources.keys()
        ]
        named = {name for reach, source in self._sources for name in reach.named(source.config)}
        named |= self._reached.changed | {"sun.sun"}
        known = (name for name in copy.states if name in named or f"{domain_of(name)}.*" in named)
        # The copy works out its own groups and templates, but people also change helpers and automations.
        self._inputs = [
            each
            for each in known
            if each not in self._played or domain_of(each) in (*INPUT_HELPERS - {"schedule"}, "automation")
        ]

    async def async_read(self, hass: HomeAssistant) -> None:
        """Read the input from the recorder."""
        heard = {word for reach, source in self._sources for word in reach.heard_by(source)}
        types = sorted(each.removeprefix(event("")) for each in heard if each.startswith(event("")))
        self._history = RecordedInput(RecorderReader(hass), self._period, self._played)
        await self._history.async_read(self._inputs, types)
        states = filter(None, map(hass.states.get, self._inputs))
        self._unrecorded = {
            each.entity_id: each.state_info["unrecorded_attributes"] for each in states if each.state_info
        }

    def job(self) -> Job:
        """Return the job with the two plays."""
        start, end = self._period
        states = self._copies[0].states | self._history.states_at_start(self._copies[0].states)
        states = {
            name: each._replace(changed=min(each.changed, start), updated=min(each.updated, start))
            for name, each in states.items()
        }
        if states.get(self._draft.entity_id, [""])[0] == "unavailable":
            del states[self._draft.entity_id]
        plays = [
            Play(
                replace(copy, states=states, taken_at=start, restore_data={}),
                [part for part in copy.parts if part in self._parts],
                self._reached,
                start,
                end - start,
                replays=True,
                kinds=("call", "run"),
                most_entries=_MOST_CALLS,
                processor_seconds=_PROCESSOR_SECONDS,
            )
            for copy in self._copies
        ]
        return Job(plays, self._history.entries())

    def response(
        self, renderer: Callable[[Home], Renderer], job: Job, results: list[dict[str, Any]]
    ) -> dict[str, Any]:
        """Return the response of `replay`."""
        wordings = [
            PlayWording(renderer(play.copy.home), reach, play)
            for reach, play in zip(self._reaches, job.plays, strict=True)
        ]
        before, after = (
            [each for each in result["entries"] if each["kind"] == "call" and each["entity_id"]]
            for result in results
        )
        found = [(each, "removed", wordings[0]) for each in _without(before, after)]
        found += [(each, "added", wordings[1]) for each in _without(after, before)]
        found.sort(key=lambda each: each[0]["seconds"])
        runs = [self._runs(result) for result in results]
        recorded = self._history.runs.get(self._draft.entity_id, [])
        remarks = wordings[1].sentences(self._remarks(len(found)))
        for wording, play, reach, result in zip(wordings, job.plays, self._reaches, results, strict=True):
            remarks += wording.sentences(not_simulated(job, play, reach, result))
            remarks += [wording.runaway(result)] if result["runaway"] is not None else []
        return {
            **{key: _iso(each) for key, each in self._period._asdict().items()},
            "before": {"runs": len(runs[0])},
            "after": {"runs": len(runs[1])},
            "recorded": len(recorded),
            "reproduced": _matches(recorded, runs[0]),
            "differences": [self._difference(*each) for each in found[:MOST_DIFFERENCES]],
            "not_simulated": list(dict.fromkeys(remarks)),
        }

    def _runs(self, result: dict[str, Any]) -> list[float]:
        own = (each for each in result["entries"] if each["entity_id"] == self._draft.entity_id)
        return [self._period.start + each["seconds"] for each in own if each["kind"] == "run"]

    def _difference(self, entry: _Entry, kind: str, wording: PlayWording) -> dict[str, Any]:
        keys, message = wording.call(entry, f"sim_{kind}")
        said = wording.said(entry, message)
        return {"time": _iso(self._period.start + entry["seconds"]), "kind": kind, **said, **keys}

    def _remarks(self, differences: int) -> Iterator[Remark]:
        needed = (each for each in self._inputs if each not in self._played and each != "sun.sun")
        yield from remark("sim_no_history", (each for each in needed if each not in self._history.first))
        written = [(keys, each) for _, source in self._sources for keys, each in texts(source.config)]
        read = {each for keys, each in written if keys[-1] == "attribute"}
        read |= {word for _, each in written if "attr" in each for word in re.findall(r"\w+", each)}
        lacking = (
            name
            for name, attributes in self._unrecorded.items()
            if read & attributes and name not in self._played
        )
        yield from remark("sim_no_attribute_history", lacking)
        if differences > MOST_DIFFERENCES:
            yield text("sim_left_out", count=differences - MOST_DIFFERENCES), ()


def _without(calls: list[_Entry], others: list[_Entry]) -> Iterator[_Entry]:
    """Yield the calls that have no twin among the others at about the same time."""
    times: dict[str, deque[float]] = {}
    for other in others:
        times.setdefault(_identity(other), deque()).append(other["seconds"])
    for call in calls:
        if not _take_near(times.get(_identity(call), deque()), call["seconds"], _SAME_SECONDS):
            yield call


def _identity(call: _Entry) -> str:
    return json.dumps([call[key] for key in ("entity_id", "action", "targets", "data")], sort_keys=True)


def _matches(recorded: list[float], played: list[float]) -> int:
    left = deque(played)
    return sum(_take_near(left, each, _REPRODUCED_SECONDS) for each in recorded)


def _take_near(times: deque[float], wanted: float, within: float) -> bool:
    """Remove the first of some rising times that is near the wanted one, and all earlier ones."""
    while times and times[0] <= wanted + within:
        if times.popleft() >= wanted - within:
            return True
    return False


def _iso(time: float) -> str:
    return dt_util.utc_from_timestamp(round(time, 3)).isoformat()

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
from .history import SET_FROM_OUTSIDE, Period, RecordedInput, RecordedPeriod
from .home_copy import HomeCopy
from .job import MOST_LANE_STATES, Job, Play
from .not_simulated import Remark, not_simulated, remark
from .reach import Reach, event
from .scenario import timestamp
from .wording import PlayWording

_DEFAULT_SECONDS = 7 * 86_400
_MOST_CALLS = 200_000
MOST_DIFFERENCES = 2000
_MOST_LANES = 20
# Their states only repeat the calls.
_WITHOUT_A_LANE = ("button", "input_button", "notify", "scene", "script")
_SAME_SECONDS = 1
# A real device answers sooner or later than a stand-in, and the runs that follow it move with it.
_REPRODUCED_SECONDS = 5

type _Entry = dict[str, Any]


def period_of(
    hass: HomeAssistant, start: datetime | time | None, end: datetime | time | None
) -> RecordedPeriod:
    """Return the part of the requested period that the recorder holds, or refuse the request."""
    if (reader := RecorderReader.of(hass)) is None:
        raise refusal("no_recorder")
    zone, now = dt_util.get_default_time_zone(), dt_util.utcnow().timestamp()
    last = min(timestamp(end, zone), now) if end else now
    first = timestamp(start, zone) if start else last - _DEFAULT_SECONDS
    if (first := max(first, reader.oldest or now)) >= last:
        raise refusal("no_history")
    return RecordedPeriod(reader, Period(first, last))


class ReplayComparison:
    """One replay, from the question to the response. All but `async_read` blocks.

    It first plays only the edited automation. Each further round adds the automations that use an entity
    which the two plays left different, so the rest of the home is never loaded.
    """

    def __init__(
        self,
        copy: HomeCopy,
        draft: Routine,
        recorded: RecordedPeriod,
        behaviours: Iterable[Behaviour],
        *,
        with_lanes: bool,
    ) -> None:
        self._with_lanes = with_lanes
        self._draft, self._recorded, self._period = draft, recorded, recorded.period
        self._copies = (copy, copy.with_draft(draft))
        self._reaches = [Reach(each, behaviours) for each in self._copies]
        self._unrecorded: dict[str, frozenset[str]] = {}
        self._played: set[str] = set()
        self._wanted = {draft.entity_id}
        self._plan()

    def _plan(self) -> None:
        """Choose what the next round loads and reads. Both plays load all that either needs."""
        self._reached, other = (each.of(self._wanted, (), listeners=False) for each in self._reaches)
        self._reached.changed |= other.changed
        self._reached.commanded |= other.commanded
        parts = (part for each in self._copies for part in each.parts)
        self._parts = {part for part in parts if not self._reached.changed.isdisjoint(part.provides)}
        self._loaded = {name for part in self._parts for name in part.provides}
        self._sources = [
            (each, each.sources[name])
            for each in self._reaches
            for name in self._loaded & each.sources.keys()
        ]
        named = {name for reach, source in self._sources for name in reach.named(source.config)}
        named |= self._reached.changed
        known = (name for name in self._copies[0].states if name in named or f"{domain_of(name)}.*" in named)
        self._inputs = {
            each for each in known if each not in self._loaded or domain_of(each) in SET_FROM_OUTSIDE
        }
        heard = {word for reach, source in self._sources for word in reach.heard_by(source)}
        self._event_types = {each.removeprefix(event("")) for each in heard if each.startswith(event(""))}

    async def async_read(self, hass: HomeAssistant) -> None:
        """Read the next round's input from the recorder."""
        await self._recorded.async_read(self._inputs, self._event_types)
        for state in filter(None, map(hass.states.get, self._inputs)):
            if state.state_info:
                self._unrecorded[state.entity_id] = state.state_info["unrecorded_attributes"]

    def job(self) -> Job:
        """Return the job with the next round's two plays."""
        (start, end), states = self._period, self._recorded.first_states(self._copies[0].states)
        if self._draft.entity_id in states and states[self._draft.entity_id].state == "unavailable":
            del states[self._draft.entity_id]
        lanes = {
            each for each in self._reached.changed & states.keys() if domain_of(each) not in _WITHOUT_A_LANE
        }
        plays = [
            Play(
                replace(copy, states=states, taken_at=start, restore_data={}),
                [part for part in copy.parts if part in self._parts],
                self._reached,
                start,
                end - start,
                replays=True,
                kinds=("call", "run"),
                lanes=frozenset(lanes if self._with_lanes else ()),
                most_entries=_MOST_CALLS,
            )
            for copy in self._copies
        ]
        return Job(plays, RecordedInput(self._recorded, self._loaded, self._reached.commanded).entries())

    def widen(self, results: list[dict[str, Any]]) -> bool:
        """Take a round's results. Returns whether more of the home could be affected, and plans for that."""
        one, other = (each["digests"] for each in results)
        different = {name for name in {*one, *other} if one.get(name) != other.get(name)}
        different |= {entry["action"] for entry, _ in _differences(results)}
        self._played = self._loaded
        users = {name for reach in self._reaches for name in reach.users(different)}
        self._wanted |= users & {name for part in self._copies[1].parts for name in part.provides}
        if self._wanted <= self._played:
            return False
        self._plan()
        return True

    def response(
        self, renderer: Callable[[Home], Renderer], job: Job, results: list[dict[str, Any]]
    ) -> dict[str, Any]:
        """Return the response of `replay`."""
        wordings = [
            PlayWording(renderer(play.copy.home), reach, play)
            for reach, play in zip(self._reaches, job.plays, strict=True)
        ]
        found = [(entry, kind, wordings[kind == "added"]) for entry, kind in _differences(results)]
        runs = [self._runs(result) for result in results]
        recorded = [each.time for each in self._recorded.runs({self._draft.entity_id})]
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
        } | ({"lanes": self._lanes(wordings, results)} if self._with_lanes else {})

    def _lanes(self, wordings: list[PlayWording], results: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Return the states over time of the entities that a run changed, those with a difference first."""
        before, after = (result["lanes"] for result in results)
        differing = {name for entry, _ in _differences(results) for name in entry["targets"]}
        differing |= {name for name in before if _course(before[name]) != _course(after[name])}
        changed = {
            name for lanes in (before, after) for name in lanes for each in lanes[name][1:] if each["behind"]
        }
        names = sorted(
            (each for each in differing | changed if after.get(each)),
            key=lambda each: (each not in differing, each),
        )
        return [
            wordings[1].lane_name(name)
            | {
                side: [
                    [_iso(self._period.start + each["seconds"]), wording.state(each)]
                    for each in result["lanes"][name]
                ]
                for side, wording, result in zip(("before", "after"), wordings, results, strict=True)
            }
            | {"is_cut": any(len(result["lanes"][name]) == MOST_LANE_STATES for result in results)}
            for name in names[:_MOST_LANES]
        ]

    def _runs(self, result: dict[str, Any]) -> list[float]:
        own = (each for each in result["entries"] if each["entity_id"] == self._draft.entity_id)
        return [self._period.start + each["seconds"] for each in own if each["kind"] == "run"]

    def _difference(self, entry: _Entry, kind: str, wording: PlayWording) -> dict[str, Any]:
        keys, message = wording.call(entry, f"sim_{kind}")
        said = wording.said(entry, message)
        return {"time": _iso(self._period.start + entry["seconds"]), "kind": kind, **said, **keys}

    def _remarks(self, differences: int) -> Iterator[Remark]:
        yield from remark("sim_not_followed", self._wanted - self._played)
        rows = self._recorded.states
        yield from remark("sim_no_history", (each for each in rows.keys() - self._played if not rows[each]))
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


def _course(lane: list[_Entry]) -> list[tuple[int, str]]:
    return [(round(each["seconds"]), each["state"]) for each in lane]


def _differences(results: list[dict[str, Any]]) -> list[tuple[_Entry, str]]:
    """Return the calls that only one play made, in order, each with `added` or `removed`."""
    before, after = (
        [each for each in result["entries"] if each["kind"] == "call" and each["entity_id"]]
        for result in results
    )
    found = [(each, "removed") for each in _without(before, after)] + [
        (each, "added") for each in _without(after, before)
    ]
    return sorted(found, key=lambda each: each[0]["seconds"])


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

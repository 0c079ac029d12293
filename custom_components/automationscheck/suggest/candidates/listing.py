"""The config list: for each phrase, the few candidates that share most with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from math import log
from typing import Literal

from ..match.matcher import choose, read
from ..match.no_match_reasons import why_not
from ..parse.phrases import FILLER, Phrase, parse, words
from ..parse.request import SuggestRequest
from .actions import general_steps, steps
from .descriptions import Descriptions
from .entity_conditions import events
from .model import Candidate, ChosenCandidate, Config
from .targets import Target, groups
from .time_and_presence import moments

MAX_CANDIDATES = 8
MAX_OPTIONS = 20
_MIN_CANDIDATES = 3
_PER_THING = 4
_THINGS_TRIED = 40
_ROOM_WEIGHT = 0.5
_ONLY_IF_SAID = {"condition": ("automation", "script"), "action": ("automation",)}

type Kind = Literal["condition", "action"]


@dataclass(frozen=True)
class CandidateList:
    """One phrase and what it can mean."""

    serial: int
    kind: Kind
    query: str
    candidates: Sequence[Candidate]
    match: Sequence[ChosenCandidate]
    """What the built-in matcher would choose."""
    miss: str
    """Why it would choose nothing."""

    @property
    def key(self) -> str:
        """How its candidates' public keys begin."""
        return "trigger" if self.kind == "condition" else "action"

    def as_dict(self) -> Config:
        """The public shape."""
        configs = [candidate.as_dict(self.key) for candidate in self.candidates]
        return {"query": self.query, "serialNum": self.serial, "queryType": self.kind, "configs": configs}


def build_rows(request: SuggestRequest, things: list[Target], known: Descriptions) -> list[CandidateList]:
    """Conditions first, numbered from 1. This blocks."""
    things = [*things, *groups(things)]
    actions = [
        _row(serial, "action", query, things, known)
        for serial, query in enumerate(request.actions, len(request.conditions) + 1)
    ]
    acted_on = (choice.candidate.thing for row in actions for choice in row.match)
    rooms = {thing.area_id for thing in acted_on if thing and thing.domain != "notify"}
    room = rooms.pop() if len(rooms) == 1 else None
    conditions = [
        _row(serial, "condition", query, things, known, room)
        for serial, query in enumerate(request.conditions, 1)
    ]
    return conditions + actions


def _row(
    serial: int, kind: Kind, query: str, things: list[Target], known: Descriptions, room: str | None = None
) -> CandidateList:
    """`room` is where the actions take place."""
    phrase = parse(query)
    # These are named after the devices they work, so they count only when they are called what they are.
    unsaid = {domain for domain in _ONLY_IF_SAID[kind] if not words(domain) <= phrase.words}
    things = [thing for thing in things if thing.domain not in unsaid]
    scores = _scores(phrase, things)
    candidates = moments(things) if kind == "condition" else list(general_steps(known))
    tried = 0
    for thing in sorted(scores, key=lambda thing: (-scores[thing], not _watches(thing, room), thing.id)):
        offered = events(thing, known, things) if kind == "condition" else steps(thing, known)
        candidates += offered
        if (tried := tried + bool(offered)) == _THINGS_TRIED:
            break
    candidates = [_with_few_options(candidate, phrase) for candidate in candidates]
    readings = [reading for candidate in candidates if (reading := read(phrase, candidate))]
    match, rivals = choose(phrase, readings, things, several=kind == "condition")
    if rivals and (near := [each for each in readings if _watches(each.choice.candidate.thing, room)]):
        match = choose(phrase, near, [thing for thing in things if _watches(thing, room)], several=True).match
    if len(match) > MAX_CANDIDATES:
        match, rivals = [], [choice.candidate.name for choice in match]
    chosen = {choice.candidate for choice in match}
    whole = {reading.choice.candidate for reading in readings}

    def score(candidate: Candidate) -> float:
        named = scores[candidate.thing] if candidate.thing else 0
        return 200 * (candidate in chosen) + 100 * (candidate in whole) + named + _asked(phrase, candidate)

    points = {candidate: score(candidate) for candidate in candidates}
    ranked = sorted(candidates, key=lambda candidate: (-points[candidate], candidate.id))
    # Once the phrase is understood, what shares only a stray word with it would just lengthen the prompt.
    floor = max((points[candidate] for candidate in points.keys() - whole), default=0) / 2
    listed = list(_varied(candidate for candidate in ranked if points[candidate] > floor))[:MAX_CANDIDATES]
    listed += [candidate for candidate in ranked if candidate not in listed][
        : max(_MIN_CANDIDATES - len(listed), 0)
    ]
    miss = "" if match else why_not(query, rivals, ranked, things)
    return CandidateList(serial, kind, query, listed, match, miss)


def _watches(thing: Target | None, room: str | None) -> bool:
    """Motion with no room named is motion where the actions are. That does not hold for a door."""
    return bool(thing and room and thing.area_id == room and thing.device_class in ("motion", "occupancy"))


def _scores(phrase: Phrase, things: list[Target]) -> dict[Target, float]:
    """Rare words count most, and a room counts less than a name."""
    said = phrase.words - FILLER | phrase.words & words("someone")
    if any(unit and unit.startswith("°") for _, unit in phrase.numbers):
        said |= words("temperature")
    shared = {thing: common for thing in things if (common := said & thing.words)}
    rarity = {
        word: 1 + log(len(things) / count)
        for word, count in Counter(word for common in shared.values() for word in common).items()
    }
    scores = {}
    for thing, common in shared.items():
        own = thing.kinds | words(" ".join(thing.names))
        weights = (rarity[word] * (1 if word in own else _ROOM_WEIGHT) for word in sorted(common))
        scores[thing] = sum(weights) + thing.exactness(phrase.written)
    return scores


def _asked(phrase: Phrase, candidate: Candidate) -> float:
    """How much of its verb and of its kinds of value the phrase holds."""
    senses = (*candidate.senses.plain, *candidate.senses.loose)
    verb = max((len(sense & phrase.words) / len(sense) for sense in senses), default=0)
    given = {
        "number": phrase.numbers,
        "minutes": phrase.minutes,
        "clock": phrase.clocks,
        "text": phrase.message,
    }
    valued = any(
        given.get(param.kind) or any(words(option) <= phrase.words for option in param.options or ())
        for param in candidate.params
    )
    return (3 if candidate.thing else 6) * verb + 2 * valued


def _varied(ranked: Iterator[Candidate]) -> Iterator[Candidate]:
    """One thing with many actions must not crowd out the next."""
    seen: Counter[object] = Counter()
    for candidate in ranked:
        seen[candidate.thing] += 1
        if seen[candidate.thing] <= _PER_THING:
            yield candidate


def _with_few_options(candidate: Candidate, phrase: Phrase) -> Candidate:
    """Of a long list of options, keep those nearest the phrase."""
    params = []
    for param in candidate.params:
        if param.options and len(param.options) > MAX_OPTIONS:
            kept = nsmallest(
                MAX_OPTIONS,
                param.options,
                key=lambda option: (option != param.default, -len(words(option) & phrase.words)),
            )
            params.append(replace(param, options={option: param.options[option] for option in kept}))
        else:
            params.append(param)
    return replace(candidate, params=tuple(params))

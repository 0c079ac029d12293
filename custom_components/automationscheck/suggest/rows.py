"""The config list: for each phrase, the few candidates that share most with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from math import log
from typing import Literal

from .candidates import Candidate, Choice, Config
from .descriptions import Descriptions
from .events import events
from .language import FILLER, Phrase, parse, words
from .matcher import choose, read
from .moments import moments
from .request import Request
from .steps import general_steps, steps
from .things import Thing, groups

MAX_CANDIDATES = 8
MAX_OPTIONS = 20
_MIN_CANDIDATES = 3
_PER_THING = 4
_THINGS_TRIED = 40
_ROOM_WEIGHT = 0.5

type Kind = Literal["condition", "action"]


@dataclass(frozen=True)
class Row:
    """One phrase and what it can mean."""

    serial: int
    kind: Kind
    query: str
    candidates: Sequence[Candidate]
    match: Sequence[Choice]
    """What the built-in matcher would choose."""

    @property
    def key(self) -> str:
        """How its candidates' public keys begin."""
        return "trigger" if self.kind == "condition" else "action"

    def as_dict(self) -> Config:
        """The public shape."""
        configs = [candidate.as_dict(self.key) for candidate in self.candidates]
        return {"query": self.query, "serialNum": self.serial, "queryType": self.kind, "configs": configs}


def build_rows(request: Request, things: list[Thing], known: Descriptions) -> list[Row]:
    """Conditions first, numbered from 1. This blocks."""
    things = [*things, *groups(things)]
    phrases: list[tuple[Kind, str]] = [("condition", query) for query in request.conditions]
    phrases += [("action", query) for query in request.actions]
    return [_row(serial, kind, query, things, known) for serial, (kind, query) in enumerate(phrases, 1)]


def _row(serial: int, kind: Kind, query: str, things: list[Thing], known: Descriptions) -> Row:
    phrase = parse(query)
    scores = _scores(phrase, things)
    candidates = moments(things) if kind == "condition" else list(general_steps(known))
    tried = 0
    for thing in sorted(scores, key=lambda thing: (-scores[thing], thing.id)):
        offered = events(thing, known, things) if kind == "condition" else steps(thing, known)
        candidates += offered
        if (tried := tried + bool(offered)) == _THINGS_TRIED:
            break
    candidates = [_with_few_options(candidate, phrase) for candidate in candidates]
    readings = [reading for candidate in candidates if (reading := read(phrase, candidate))]
    match = choose(phrase, readings, things, several=kind == "condition")
    if len(match) > MAX_CANDIDATES:
        match = []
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
    return Row(serial, kind, query, listed, match)


def _scores(phrase: Phrase, things: list[Thing]) -> dict[Thing, float]:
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

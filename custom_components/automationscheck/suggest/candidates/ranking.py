"""Builds the `config_list`: for each phrase, the few candidates that fit it best."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import log
from typing import Literal

from ..match.matcher import choose, interpret
from ..match.no_match_reasons import why_not
from ..parse.phrases import FILLER, Phrase, parse, words
from ..parse.request import SuggestRequest
from .actions import action_candidates, untargeted_candidates
from .entity_conditions import condition_candidates
from .ha_descriptions import Descriptions
from .model import Candidate, ChosenCandidate, Config, Param
from .targets import Target, groups
from .time_and_presence import time_and_presence_candidates

MAX_CANDIDATES = 8
MAX_OPTIONS = 20
_MIN_CANDIDATES = 3
_PER_TARGET = 4
_TARGETS_TRIED = 40
_ROOM_WEIGHT = 0.5
_MOTION = ("motion", "occupancy")
_ONLY_IF_SAID = {"condition": ("automation", "script"), "action": ("automation",)}

type Kind = Literal["condition", "action"]


@dataclass(frozen=True)
class CandidateList:
    """One phrase of a request, with the candidates that it can mean."""

    serial: int
    kind: Kind
    query: str
    candidates: Sequence[Candidate]
    match: Sequence[ChosenCandidate]
    """The candidates that the built-in matcher chooses."""
    no_match: str
    """Why the built-in matcher chooses nothing, or empty if it has a match."""

    @property
    def key(self) -> str:
        """The prefix of the candidates' JSON keys: `trigger` or `action`."""
        return "trigger" if self.kind == "condition" else "action"

    def as_dict(self) -> Config:
        """Return the phrase and its candidates as a row of the public `config_list`."""
        configs = [candidate.as_dict(self.key) for candidate in self.candidates]
        return {"query": self.query, "serialNum": self.serial, "queryType": self.kind, "configs": configs}


def build_rows(request: SuggestRequest, targets: list[Target], known: Descriptions) -> list[CandidateList]:
    """Return the candidate list of each phrase, conditions first and numbered from 1. This blocks."""
    targets = [*targets, *groups(targets)]

    def rows(kind: Kind, room: str | None) -> list[CandidateList]:
        queries = request.conditions if kind == "condition" else request.actions
        first = 1 if kind == "condition" else len(request.conditions) + 1
        return [
            _row(serial, kind, query, targets, known, room) for serial, query in enumerate(queries, first)
        ]

    actions = rows("action", None)
    conditions = rows("condition", _one_room(each for each in _chosen(actions) if each.domain != "notify"))
    room = _one_room(each for each in _chosen(conditions) if each.device_class in _MOTION)
    if room and not all(row.match for row in actions):
        actions = rows("action", room)
    return conditions + actions


def _chosen(rows: list[CandidateList]) -> Iterator[Target]:
    return filter(None, (choice.candidate.target for row in rows for choice in row.match))


def _one_room(targets: Iterator[Target]) -> str | None:
    rooms = {target.area_id for target in targets}
    return rooms.pop() if len(rooms) == 1 else None


def _row(
    serial: int, kind: Kind, query: str, targets: list[Target], known: Descriptions, room: str | None = None
) -> CandidateList:
    """Rank and match the candidates of one phrase. `room` is the area of the request's other half."""
    phrase = parse(query)
    # Routines are named after the devices that they control, so the phrase must say "automation" or "script".
    unsaid = {domain for domain in _ONLY_IF_SAID[kind] if not words(domain) <= phrase.words}
    targets = [target for target in targets if target.domain not in unsaid]
    scores = _scores(phrase, targets)
    candidates = (
        time_and_presence_candidates(targets) if kind == "condition" else list(untargeted_candidates(known))
    )
    tried = 0
    for target in sorted(
        scores, key=lambda each: (-scores[each], not _is_implied(each, kind, room), each.id)
    ):
        offered = (
            condition_candidates(target, known, targets)
            if kind == "condition"
            else action_candidates(target, known)
        )
        candidates += offered
        if (tried := tried + bool(offered)) == _TARGETS_TRIED:
            break
    candidates = [
        replace(each, params=tuple(_with_few_options(param, phrase) for param in each.params))
        for each in candidates
    ]
    parses = [each for candidate in candidates if (each := interpret(phrase, candidate))]
    match, tied = choose(phrase, parses, targets, several=kind == "condition")
    if tied and (near := [each for each in parses if _is_implied(each.target, kind, room)]):
        implied = [target for target in targets if _is_implied(target, kind, room)]
        match = choose(phrase, near, implied, several=kind == "condition").match
    if len(match) > MAX_CANDIDATES:
        match, tied = [], [choice.candidate.name for choice in match]
    chosen = {choice.candidate for choice in match}
    whole = {each.choice.candidate for each in parses}

    def score(candidate: Candidate) -> float:
        bonus = 200 * (candidate in chosen) + 100 * (candidate in whole)
        named = scores[candidate.target] if candidate.target else 0
        return bonus + named + _keyword_score(phrase, candidate)

    points = {candidate: score(candidate) for candidate in candidates}
    ranked = sorted(candidates, key=lambda candidate: (-points[candidate], candidate.id))
    # Once the phrase is understood, what shares only a stray word with it would just lengthen the prompt.
    floor = max((points[candidate] for candidate in points.keys() - whole), default=0) / 2
    listed = list(_varied(candidate for candidate in ranked if points[candidate] > floor))[:MAX_CANDIDATES]
    unlisted = [candidate for candidate in ranked if candidate not in listed]
    listed += unlisted[: max(_MIN_CANDIDATES - len(listed), 0)]
    no_match = "" if match else why_not(query, tied, ranked, targets)
    return CandidateList(serial, kind, query, listed, match, no_match)


def _is_implied(target: Target | None, kind: Kind, room: str | None) -> bool:
    """Whether the room goes without saying. "Motion" and "the light" share one, but a door may not."""
    if not (target and room and target.area_id == room):
        return False
    return target.device_class in _MOTION if kind == "condition" else target.domain == "light"


def _scores(phrase: Phrase, targets: list[Target]) -> dict[Target, float]:
    """Score targets by the words shared with the phrase. Rare words count most, and a room's least."""
    said = phrase.words - FILLER | phrase.words & words("someone")
    if any(unit and unit.startswith("°") for _, unit in phrase.numbers):
        said |= words("temperature")
    shared = {target: common for target in targets if (common := said & target.words)}
    uses = Counter(word for common in shared.values() for word in common)
    rarity = {word: 1 + log(len(targets) / count) for word, count in uses.items()}
    scores = {}
    for target, common in shared.items():
        own = target.kinds | words(" ".join(target.names))
        weights = (rarity[word] * (1 if word in own else _ROOM_WEIGHT) for word in sorted(common))
        scores[target] = sum(weights) + target.exactness(phrase.written)
    return scores


def _keyword_score(phrase: Phrase, candidate: Candidate) -> float:
    """Score how much of the candidate's verb and of its kinds of value the phrase holds."""
    keywords = (*candidate.keywords.plain, *candidate.keywords.loose)
    verb = max((len(required & phrase.words) / len(required) for required in keywords), default=0)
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
    return (3 if candidate.target else 6) * verb + 2 * valued


def _varied(ranked: Iterator[Candidate]) -> Iterator[Candidate]:
    """Yield only the first few candidates of each target, so that it does not crowd out the next."""
    seen: Counter[object] = Counter()
    for candidate in ranked:
        seen[candidate.target] += 1
        if seen[candidate.target] <= _PER_TARGET:
            yield candidate


def _with_few_options(param: Param, phrase: Phrase) -> Param:
    """Cut a long list of options down to the default and those that share most words with the phrase."""
    if not (options := param.options) or len(options) <= MAX_OPTIONS:
        return param
    ranked = sorted(options, key=lambda option: (option != param.default, -len(words(option) & phrase.words)))
    return replace(param, options={option: options[option] for option in ranked[:MAX_OPTIONS]})

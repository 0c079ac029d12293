"""The built-in matcher. It answers only when one candidate accounts for every word and value of a phrase."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ..candidates.model import Candidate, ChosenCandidate, Param
from ..candidates.targets import Target
from ..parse.phrases import FILLER, Phrase, Words, words

_DIRECTIONS = {words("before"): -1, words("after"): 1}


class Fit(IntEnum):
    """How a phrase asks for a candidate, best last."""

    LOOSELY = 0
    BY_VALUE = 1
    PLAINLY = 2


class Interpretation(NamedTuple):
    """One way to understand the whole phrase."""

    choice: ChosenCandidate
    fit: Fit
    nouns: Words
    """The words that are left to name the thing."""


def read(phrase: Phrase, candidate: Candidate) -> Interpretation | None:
    """None unless the candidate explains the phrase completely."""
    if (filled := _fill(phrase, candidate)) is None:
        return None
    values, used, given = filled
    thing, said = candidate.thing, phrase.words
    if thing and not _is_named(thing, phrase):
        return None
    along = candidate.allows | used | (candidate.by_value or frozenset() if given else frozenset())
    ways = [(Fit.PLAINLY, sense) for sense in candidate.senses.plain]
    # "Dim it to 20% for 5 minutes" does not ask for it to be off afterwards.
    if given and candidate.by_value is not None and not values.get("lasting"):
        ways.append((Fit.BY_VALUE, frozenset()))
    ways += [(Fit.LOOSELY, sense) for sense in candidate.senses.loose]
    for fit, sense in ways:
        nouns = said - sense - along - FILLER
        if sense <= said and nouns <= (thing.words if thing else frozenset()):
            return Interpretation(
                ChosenCandidate(candidate, values),
                fit,
                nouns | (said & thing.kinds if thing else frozenset()),
            )
    return None


class MatchResult(NamedTuple):
    """The clear winner, or else the names of what it could not choose between."""

    match: Sequence[ChosenCandidate] = ()
    rivals: Sequence[str] = ()


def choose(
    phrase: Phrase, readings: Sequence[Interpretation], things: Sequence[Target], *, several: bool
) -> MatchResult:
    """With `several`, candidates of one name win together."""

    def exactness(reading: Interpretation) -> float:
        thing = reading.choice.candidate.thing
        return thing.exactness(phrase.written) if thing else len(phrase.written)

    if any((told := reading.choice.candidate.thing) and told.tells for reading in readings):
        # The home's own sensor knows better than the sun or the calendar.
        readings = [reading for reading in readings if reading.choice.candidate.thing]
    best = [reading for reading in readings if reading.fit is not Fit.LOOSELY] or list(readings)
    most = max(map(exactness, best), default=0)
    best = [reading for reading in best if exactness(reading) == most]
    if len({reading.choice.candidate.thing for reading in best}) == 1:
        fit = max(reading.fit for reading in best)
        best = [reading for reading in best if reading.fit is fit]
    if len({reading.choice.candidate.name for reading in best}) != 1 or (len(best) > 1 and not several):
        return MatchResult(rivals=[reading.choice.candidate.name for reading in best])
    winners = {reading.choice.candidate.thing for reading in best}
    thing = best[0].choice.candidate.thing
    # Also one that is off the list or cannot do what was asked: the user may still have meant it.
    others = [
        other.label
        for other in things
        if thing
        and other not in winners
        and other.domain == thing.domain
        and best[0].nouns <= other.words
        and _is_named(other, phrase)
        and other.exactness(phrase.written) >= most
    ]
    if thing and others:
        return MatchResult(rivals=[thing.label, *others])
    return MatchResult([reading.choice for reading in best])


def _is_named(thing: Target, phrase: Phrase) -> bool:
    if thing.is_group:
        return thing.exactness(phrase.written) > 0
    # "above 25 degrees" names a thermometer, and "2000 watts" a power meter.
    own = thing.attributes.get("unit_of_measurement") or ""
    by_unit = any(unit not in (None, "%") and _is_unit(unit, own) for _, unit in phrase.numbers)
    return by_unit or not thing.heads.isdisjoint(phrase.words) or thing.exactness(phrase.written) > 0


def _fill(phrase: Phrase, candidate: Candidate) -> tuple[dict[str, str], Words, bool] | None:
    """The params' values, the words used up, and whether any was given. None if one is spare or unfit."""
    numbers, minutes, clocks = list(phrase.numbers), list(phrase.minutes), list(phrase.clocks)
    message = phrase.message
    values: dict[str, str] = {}
    used: Words = frozenset()
    given = False
    for param in candidate.params:
        value = None
        if param.kind == "number" and numbers and _is_unit(numbers[0][1], param.unit):
            value = _decimal(numbers.pop(0)[0])
        elif param.kind == "minutes" and minutes:
            sign = 1
            if param.low < 0 and not param.options:
                if len(said := [way for way in _DIRECTIONS if way <= phrase.words]) != 1:
                    return None
                sign, used = _DIRECTIONS[said[0]], used | said[0]
            value = _decimal(sign * minutes.pop(0))
        elif param.kind == "clock" and clocks:
            value = clocks.pop(0)
        elif param.id == "message":
            value, message = message, None
        elif param.kind == "enum" and (option := _option(phrase, param, candidate.thing)):
            value, used = option, used | words(option)
        given |= value is not None and param.id not in ("for", "lasting")
        values[param.id] = param.default if value is None else value
        try:
            param.convert(values[param.id])
        except ValueError:
            return None
    return None if numbers or minutes or clocks or message else (values, used, given)


def _decimal(number: float) -> str:
    return f"{number:.4f}".rstrip("0").removesuffix(".")


def _is_unit(said: str | None, unit: str) -> bool:
    return said is None or said == unit.casefold() or (said == "°" and unit.startswith("°"))


def _option(phrase: Phrase, param: Param, thing: Target | None) -> str | None:
    """The longest option that is said in full. A word of the thing's name counts only when said twice."""
    named = words(" ".join(thing.names)) if thing else frozenset()
    free = {word for word in phrase.concepts if word not in named or phrase.concepts.count(word) > 1}
    said = {
        option: len(parts)
        for option in param.options or ()
        if (parts := words(option)) - FILLER and parts <= free
    }
    longest = [option for option, length in said.items() if length == max(said.values())]
    return longest[0] if len(longest) == 1 else None

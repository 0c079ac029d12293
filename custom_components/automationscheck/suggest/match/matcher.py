"""The built-in matcher. It answers only when one candidate accounts for every word and value of a phrase."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ..candidates.model import Candidate, ChosenCandidate, Param
from ..candidates.targets import Target
from ..parse.phrases import FILLER, Phrase, Words, words

_DIRECTIONS = {words("before"): -1, words("after"): 1}


class Fit(IntEnum):
    """How directly a phrase asks for a candidate. Higher is better."""

    LOOSELY = 0
    BY_VALUE = 1
    PLAINLY = 2


class Interpretation(NamedTuple):
    """A candidate with param values that accounts for a whole phrase."""

    choice: ChosenCandidate
    fit: Fit
    nouns: Words
    """The words that are left to name the target."""

    @property
    def target(self) -> Target | None:
        """The target of the chosen candidate, if it has one."""
        return self.choice.candidate.target


def interpret(phrase: Phrase, candidate: Candidate) -> Interpretation | None:
    """Interpret a phrase as this candidate, or return None if any word or value is left unexplained."""
    if (filled := _fill(phrase, candidate)) is None:
        return None
    values, used, given = filled
    target, said = candidate.target, phrase.words
    if target and not _is_named(target, phrase):
        return None
    along = candidate.allows | used | (candidate.by_value or frozenset() if given else frozenset())
    ways = [(Fit.PLAINLY, required) for required in candidate.keywords.plain]
    # "Dim it to 20% for 5 minutes" does not ask for it to be off afterwards.
    if given and candidate.by_value is not None and not values.get("lasting"):
        ways.append((Fit.BY_VALUE, frozenset()))
    ways += [(Fit.LOOSELY, required) for required in candidate.keywords.loose]
    for fit, required in ways:
        nouns = said - required - along - FILLER
        if required <= said and nouns <= (target.words if target else frozenset()):
            nouns |= said & target.kinds if target else frozenset()
            return Interpretation(ChosenCandidate(candidate, values), fit, nouns)
    return None


class MatchResult(NamedTuple):
    """The matcher's choice, or else the names of the candidates that fit equally well."""

    match: Sequence[ChosenCandidate] = ()
    tied: Sequence[str] = ()


def choose(
    phrase: Phrase, parses: Sequence[Interpretation], targets: Sequence[Target], *, several: bool
) -> MatchResult:
    """Pick the best interpretation of a phrase. With `several`, candidates of one name win together."""

    def exactness(each: Interpretation) -> float:
        return each.target.exactness(phrase.written) if each.target else len(phrase.written)

    if any(each.target and each.target.indicates for each in parses):
        # The home's own sensor knows better than the sun or the calendar.
        parses = [each for each in parses if each.target]
    best = [each for each in parses if each.fit is not Fit.LOOSELY] or list(parses)
    most = max(map(exactness, best), default=0)
    best = [each for each in best if exactness(each) == most]
    if len({each.target for each in best}) == 1:
        fit = max(each.fit for each in best)
        best = [each for each in best if each.fit is fit]
    names = [each.choice.candidate.name for each in best]
    if len(set(names)) != 1 or (len(best) > 1 and not several):
        return MatchResult(tied=names)
    winners, target = {each.target for each in best}, best[0].target
    # A target that is off the list or cannot do what was asked counts too: the user may have meant it.
    others = [
        other.label
        for other in targets
        if target
        and other not in winners
        and other.domain == target.domain
        and best[0].nouns <= other.words
        and _is_named(other, phrase)
        and other.exactness(phrase.written) >= most
    ]
    if target and others:
        return MatchResult(tied=[target.label, *others])
    return MatchResult([each.choice for each in best])


def _is_named(target: Target, phrase: Phrase) -> bool:
    if target.is_group:
        return target.exactness(phrase.written) > 0
    # "above 25 degrees" names a thermometer, and "2000 watts" a power meter.
    own = target.attributes.get("unit_of_measurement") or ""
    by_unit = any(unit not in (None, "%") and _is_unit(unit, own) for _, unit in phrase.numbers)
    return by_unit or not target.head_nouns.isdisjoint(phrase.words) or target.exactness(phrase.written) > 0


def _fill(phrase: Phrase, candidate: Candidate) -> tuple[dict[str, str], Words, bool] | None:
    """Return the params' values, the words used and whether any was given; None for a spare or bad value."""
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
        elif param.kind == "enum" and (option := _option(phrase, param, candidate.target)):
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


def _option(phrase: Phrase, param: Param, target: Target | None) -> str | None:
    """Return the longest option in the phrase. A word of the target's name counts only when said twice."""
    named = words(" ".join(target.names)) if target else frozenset()
    free = {word for word in phrase.concepts if word not in named or phrase.concepts.count(word) > 1}
    said = {
        option: len(parts)
        for option in param.options or ()
        if (parts := words(option)) - FILLER and parts <= free
    }
    longest = [option for option, length in said.items() if length == max(said.values())]
    return longest[0] if len(longest) == 1 else None

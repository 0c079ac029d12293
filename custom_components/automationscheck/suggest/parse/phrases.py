"""Cuts a phrase into words and values."""

from dataclasses import dataclass
from functools import lru_cache
import re
import unicodedata

from . import vocabulary

type Words = frozenset[str]

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_NUMBER = r"-?\d+(?:\.\d+)?"
_MESSAGE = re.compile(
    r"""(?<=^remind )(?P<who>\w+(?: \w+)??) (?:to|about) (?P<d>.+)|"""
    r"""["“](?P<a>.+)["”]|(?<!\w)'(?P<b>.+)'(?!\w)"""
    r"""|(?:\b(?:saying|that says|that|with the (?:message|text))|:) (?P<c>.+)""",
    re.IGNORECASE,
)
_DURATION = re.compile(
    # "in 5 minutes" is a deadline or a rate, not a length of time.
    r"(?:\bfor )?(?<![\w.:-])(?<!\bin )"
    r"(\d+(?:\.\d+)?)[ -]?(s(?:ec(?:ond)?s?)?|min(?:ute)?s?|h(?:(?:ou)?rs?)?)\b"
)
_TENS = re.compile(r"\b(twenty|thirty|forty|fifty|sixty)[ -](one|two|three|four|five|six|seven|eight|nine)\b")
_RANGE = re.compile(
    r"\b(?:between|from) (?P<start>[1-9]|1[0-2]):\d\d (?:and|to) (?P<end>[1-9]|1[0-2])(?!\d)(?P<rest>.*)"
)
_CLOCK = re.compile(
    r"(?<![\w.:])(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::00)?)?(?![\d:])"
    r" ?(?P<half>[ap]\.?m\b\.?|in the (?:morning|afternoon|evening|night)|at night)?"
)
BARE_HOUR = re.compile(r"\bat (?:[1-9]|1[0-2])(?= on | every |$)", re.IGNORECASE)
_UNIT = "|".join(map(re.escape, sorted(vocabulary.UNITS, key=len, reverse=True)))
# A bare number is a value only after one of these words; in "lamp 2" it is part of a name.
_VALUE = re.compile(
    rf"(?P<lead>\b(?:to|above|over|exceeds?|below|under) )?(?<![\w.])(?P<number>{_NUMBER})"
    rf"(?: ?(?:degrees? (?=celsius|fahrenheit|[cf]\b))?(?P<unit>{_UNIT}))?(?!\w)"
)
_MINUTES = {"s": 1 / 60, "m": 1, "h": 60}


def tokens(text: str) -> list[str]:
    """Split a text into its words, without case or accents."""
    plain = unicodedata.normalize("NFKD", re.sub(r"['\u2019]s\b", "", text.casefold()))
    return _WORD.findall("".join(char for char in plain if not unicodedata.combining(char)))


def _stem(word: str) -> str:
    """Strip a word's ending. This is crude, but both sides of a comparison get the same treatment."""
    if len(word) > 3 and word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    if (bare := re.sub(r"(?<=...)(ing|ed)$", "", word)) != word:
        word = re.sub(r"([^lsf])\1$", r"\1", bare)
    return word.removesuffix("e") if len(word) > 3 else word


_CONCEPTS = {_stem(word): _stem(line.split()[0]) for line in vocabulary.SYNONYMS for word in line.split()}


@lru_cache(maxsize=2048)
def concept(word: str) -> str:
    """Return the one string that stands for all forms and synonyms of a word."""
    return _CONCEPTS.get(stem := _stem(word), stem)


def words(text: str) -> Words:
    """Return the set of concepts in a text: its words, stemmed and with synonyms merged."""
    return frozenset(map(concept, tokens(text)))


FILLER = words(vocabulary.FILLER)


@dataclass(frozen=True)
class Phrase:
    """A parsed phrase: its words, and the numbers, durations, times and message taken out of it."""

    written: Words
    concepts: tuple[str, ...]
    numbers: tuple[tuple[float, str | None], ...]
    minutes: tuple[float, ...]
    clocks: tuple[str, ...]
    message: str | None

    @property
    def words(self) -> Words:
        """The phrase's concepts as a set."""
        return frozenset(self.concepts)


def is_message(text: str) -> bool:
    """Whether the phrase asks for a notification, so that its end can be free text."""
    verbs = r"send|notify|alert|warn|remind|tell|message|show|let \w+ know"
    return bool(re.match(rf"(please )?({verbs})\b", text, re.IGNORECASE))


def parse(text: str) -> Phrase:
    """Parse one condition or action phrase into its words and values."""
    message = None
    text = re.sub(r"(?i)^(then )?(please )?", "", text)
    if is_message(text) and (quoted := _MESSAGE.search(text)):
        message = quoted["a"] or quoted["b"] or quoted["c"] or quoted["d"]
        if inner := re.fullmatch(r"""["“'](.+)["”']""", message):
            message = inner[1]
        text = f"{text[: quoted.start()]} {quoted['who'] or ''} notify {text[quoted.end() :]}"
    numbers: list[tuple[float, str | None]] = []
    minutes: list[float] = []
    clocks: list[str] = []

    def take_duration(found: re.Match[str]) -> str:
        minutes.append(float(found[1]) * _MINUTES[found[2][0]])
        return ""

    def take_clock(found: re.Match[str]) -> str:
        if (clock := _clock(found)) is None:
            return found[0]
        clocks.append(clock)
        return " "

    def take_value(found: re.Match[str]) -> str:
        if not found["lead"] and not found["unit"]:
            return found[0]
        numbers.append((float(found["number"]), vocabulary.UNITS.get(found["unit"])))
        return found["lead"] or ""

    rest = _DURATION.sub(take_duration, _rewrite(text))
    if not _is_unclear_range(rest):
        rest = _CLOCK.sub(take_clock, rest)
    rest = _VALUE.sub(take_value, rest)
    written, concepts = frozenset(tokens(rest) + tokens(text)), tuple(map(concept, tokens(rest)))
    return Phrase(written, concepts, tuple(numbers), tuple(minutes), tuple(clocks), message)


def _rewrite(text: str) -> str:
    text = text.casefold().replace("\u2019", "'").replace("\u2212", "-")
    for pattern, replacement in vocabulary.REWRITES:
        text = re.sub(pattern, replacement, text)
    text = _TENS.sub(lambda found: str(sum(map(vocabulary.NUMBERS.__getitem__, found.groups()))), text)
    text = re.sub(r"[a-z]+", lambda word: str(vocabulary.NUMBERS.get(word[0], word[0])), text)
    for pattern, replacement in vocabulary.NUMBER_REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


def _is_unclear_range(text: str) -> bool:
    """Whether a time range leaves am or pm open, as "between 9:00 and 5:00" does."""
    if not (found := _RANGE.search(text)):
        return False
    backwards = int(found["end"]) % 12 < int(found["start"]) % 12
    return backwards != bool(re.search(r"p\.?m\b|afternoon|evening|night", found["rest"]))


def _clock(found: re.Match[str]) -> str | None:
    """Return a matched time as HH:MM, or None if it is invalid or, like "at 7", could be am or pm."""
    hour, minute, half = int(found["hour"]), int(found["minute"] or 0), found["half"]
    if hour > 23 or minute > 59 or not (half or found["minute"]):
        return None
    if half and hour <= 12:
        midnight = half.endswith(("night", "evening")) and hour == 12
        small_hours = midnight or (half.endswith("night") and hour < 5)
        morning = small_hours or half.startswith(("am", "a.m")) or half.endswith("morning")
        hour = hour % 12 + (0 if morning else 12)
    return f"{hour:02}:{minute:02}"

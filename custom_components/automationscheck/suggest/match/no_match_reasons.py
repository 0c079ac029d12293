"""Says why the built-in matcher chose nothing for a phrase."""

from collections.abc import Sequence
import re

from ..candidates.model import Candidate
from ..candidates.targets import Target
from ..parse import vocabulary
from ..parse.phrases import BARE_HOUR, FILLER, concept, parse, tokens, words

_MAX_NAMED = 5
_NEAREST = 3
_GENERAL = FILLER | words(" ".join((*vocabulary.SYNONYMS, *vocabulary.SENSES.values(), "before after")))


def why_not(query: str, rivals: Sequence[str], ranked: Sequence[Candidate], things: Sequence[Target]) -> str:
    """`rivals` fit equally well, and `ranked` has the nearest candidates first."""
    if rivals:
        return f"It could mean {_listed(rivals, 'or')}. Say which."
    phrase = parse(query)
    if not phrase.clocks and (hour := BARE_HOUR.search(query)):
        return f"“{hour[0]}” could be morning or evening. Add am or pm."
    unknown = set(phrase.words - _GENERAL)
    for thing in things:
        unknown -= thing.words
    for candidate in ranked:
        unknown -= _known_to(candidate)
    said = re.findall(r"[\w'\u2019]+", query)
    if named := [word for word in said if not unknown.isdisjoint(map(concept, tokens(word)))]:
        return f"The built-in matcher does not know {_listed(list(dict.fromkeys(named)), 'or')} here."
    nearest = [candidate.name for candidate in ranked[:_NEAREST]]
    return f"No candidate fits all its words and values. The nearest: {_listed(nearest, 'and')}."


def _known_to(candidate: Candidate) -> set[str]:
    options = (words(option) for param in candidate.params for option in param.options or ())
    return set(candidate.allows).union(
        *candidate.senses.plain, *candidate.senses.loose, *options, candidate.by_value or ()
    )


def _listed(names: Sequence[str], joint: str) -> str:
    shown = [f"“{name}”" for name in names[:_MAX_NAMED]]
    if len(names) > _MAX_NAMED:
        shown.append(f"{len(names) - _MAX_NAMED} more")
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else shown[0]

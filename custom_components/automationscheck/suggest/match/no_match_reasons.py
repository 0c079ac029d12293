"""Says why the built-in matcher chose nothing for a phrase."""

from collections.abc import Sequence
import re

from ..candidates.model import Candidate
from ..candidates.targets import Target
from ..parse import vocabulary
from ..parse.phrases import BARE_HOUR, FILLER, concept, parse, tokens, words

_MAX_NAMED = 5
_NEAREST = 3
_GENERAL = FILLER | words(" ".join((*vocabulary.SYNONYMS, *vocabulary.KEYWORDS.values(), "before after")))


def why_not(query: str, tied: Sequence[str], ranked: Sequence[Candidate], targets: Sequence[Target]) -> str:
    """Explain why a phrase has no match. `tied` fit equally well, and `ranked` has the nearest first."""
    if tied:
        return f"It could mean {_listed(tied, 'or')}. Say which."
    phrase = parse(query)
    if not phrase.clocks and (hour := BARE_HOUR.search(query)):
        return f"“{hour[0]}” could be morning or evening. Add am or pm."
    unknown = set(phrase.words - _GENERAL)
    for target in targets:
        unknown -= target.words
    for candidate in ranked:
        unknown -= _known_to(candidate)
    said = re.findall(r"[\w'\u2019]+", query)
    if named := [word for word in said if not unknown.isdisjoint(map(concept, tokens(word)))]:
        return f"The built-in matcher does not know {_listed(list(dict.fromkeys(named)), 'or')} here."
    nearest = [candidate.name for candidate in ranked[:_NEAREST]]
    return f"No candidate fits all its words and values. The nearest: {_listed(nearest, 'and')}."


def _known_to(candidate: Candidate) -> set[str]:
    options = (words(option) for param in candidate.params for option in param.options or ())
    keywords = *candidate.keywords.plain, *candidate.keywords.loose
    return set(candidate.allows).union(*keywords, *options, candidate.by_value or ())


def _listed(names: Sequence[str], joint: str) -> str:
    shown = [f"“{name}”" for name in names[:_MAX_NAMED]]
    if len(names) > _MAX_NAMED:
        shown.append(f"{len(names) - _MAX_NAMED} more")
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else shown[0]

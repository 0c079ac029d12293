"""Splits one sentence into condition and action phrases."""

from collections.abc import Iterator
from enum import StrEnum
import re

import probatio

from .phrases import BARE_HOUR, is_message
from .pronouns import PronounResolver

_VERBS = (
    "activate|alert|arm|brighten|cancel|change|close|deactivate|dim|disable|disarm|dock|enable|let|lock|"
    "lower|make|message|mute|notify|open|pause|play|press|put|raise|remind|reset|resume|run|send|set|show|shut|"
    "skip|start|stop|switch|tell|toggle|turn|unlock|unmute|wait|warn"
)
_COMMAND = re.compile(rf"(?:please )?((?:{_VERBS})\b(?: on\b| off\b)?)", re.IGNORECASE)
# "when the door opens turn on the light" has no comma, but "when I open the door" is one clause.
_UNMARKED_COMMAND = re.compile(
    rf"(?<!\bI)(?<!\bwe)(?<!\byou)(?<!\bthey)(?<!\bis) "
    rf"(?=(?:{_VERBS})(?: on| off)? (?:the|all|my|me|a|it|them)\b|(?:notify|remind|tell|warn) "
    r"|(?:turn|switch) (?:on|off) (?!(?:at|after|before|between|during|for|in|on|or)\b))",
    re.IGNORECASE,
)
_JOINER = re.compile(
    r"""(?P<kept>["“][^"”]*["”]|(?<!\w)'[^']*'(?!\w)|\bbetween .{1,20}? and\b|\d,\d"""
    r"|\bafter \S+(?: \S+)? and(?= before\b)"
    r"|days?(?:,? and|,)(?= (?:on )?[a-z]+days?\b))"
    r"|\b(?:but )?(?:only )?"
    r"(?P<opens>whenever|when|every time|each time|as soon as|once|if|while|as long as)\b"
    r"|(?:\bbut|,) only(?= (?:at|after|before|between|on)\b)|[,;]|\b(?:and|then)\b",
    re.IGNORECASE,
)
_CLOCK = (
    r"(?:\d\d?:\d\d|\d\d?(?:\.\d\d)? ?[ap]\.?m\b|\d\d? in the|(?:half|(?:a )?quarter) past"
    r"|noon|midnight|sunset|sunrise|dusk|dawn|night|dark)"
)
_TIME = re.compile(
    rf"\b(?:(?:(?<!\bfor )(?<!\bhalf )(?:half an|[\w.]+) (?:minutes?|hours?) (?=after|before))?"
    rf"(?:at|after|before|between) {_CLOCK}"
    r"|every \w+|on (?:an? )?(?:week|work(?:ing)? ?day|\w+day))",
    re.IGNORECASE,
)
_SPAN = r"(?:half an|(?:(?:twenty|thirty|forty|fifty) )?[\w.-]+) (?:sec(?:ond)?|min(?:ute)?|hour)s?"
_WITHOUT = re.compile(
    rf"\bafter (?P<span>{_SPAN}) (?:without|of no|with no) (?:any )?(?P<what>.+)", re.IGNORECASE
)
_SINCE = re.compile(rf"\b(?P<span>{_SPAN}) after (?!{_CLOCK})(?P<what>.+)", re.IGNORECASE)
# The time counts only while these last: more motion, or a door that opens again, calls it off.
_SETTLES = re.compile(
    r"^(it|they)\b|\b(stop(s|ped)?|clear(s|ed)?|close[sd]|shuts?|leaves?|(?<!the )left|no|nobody)\b",
    re.IGNORECASE,
)
_ABSENCE = re.compile(r"\b(no|nobody|empty)\b", re.IGNORECASE)
_LATER = re.compile(rf" (?:after ({_SPAN})|({_SPAN}) later)$", re.IGNORECASE)
_LASTING = re.compile(rf" for {_SPAN}$", re.IGNORECASE)
_LEVEL = re.compile(r"\d+ ?(?:%|°|percent\b|degrees\b)", re.IGNORECASE)
_WORKDAYS = re.compile(r"\b(?:on|every) (?:a )?work(?:ing)? ?days?\b", re.IGNORECASE)
_REMINDER = re.compile(r"(?:please )?remind \w+ (?:to|about) ", re.IGNORECASE)
_STATES = ("if", "while", "as long as")
# "if the door is open" tests a state, while "if the door opens" and "if motion is detected" wait for it.
_STATIVE = re.compile(
    r"(?:(?<!there) (?:is|are|am|isn't|aren't)|\bit's) "
    r"(?!(?:detected|opened|pressed|switched|triggered|turned)\b)",
    re.IGNORECASE,
)
_INSTANT = re.compile(r"\b(at (?!night|dark)|(minutes?|hours?) (before|after)|every \d)", re.IGNORECASE)


class PhraseRole(StrEnum):
    """The role of a phrase in a sentence. The values are letters, so a regex can match their sequence."""

    ACTION = "a"
    EVENT = "e"
    INSTANT = "i"
    STATE = "s"
    PERIOD = "p"
    LAPSE = ""
    """The wait of "5 minutes after the door opens", which comes before every action."""


# The shapes in which a condition may be meant for only some of the actions.
_SEVERAL_RULES = re.compile(r"[^a]a+[^a]+a|a[^a]+a+[^a]|[ei][sp]*aa+[sp]*[ei]")


def split(sentence: str) -> tuple[list[str], list[str]]:
    """Split a sentence into conditions, likeliest trigger first, and actions, or raise `probatio.Invalid`.

    No word is dropped but those that join the parts, and "it" gives way to what it stands for.
    """
    resolve = PronounResolver(_COMMAND).resolve
    parts = [(role, resolve(text, acts=role is PhraseRole.ACTION)) for role, text in _parts(sentence)]
    if _SEVERAL_RULES.search("".join(role for role, _ in parts)):
        raise probatio.Invalid("these actions have different conditions; ask for one automation at a time")

    _check_times(parts)

    def of(*wanted: PhraseRole) -> list[str]:
        return [phrase for role, phrase in parts if role in wanted]

    # In "when it is dark and the door opens" it is the door that starts it.
    events = sorted(of(PhraseRole.EVENT), key=lambda phrase: bool(_STATIVE.search(phrase)))
    states, times = of(PhraseRole.STATE), of(PhraseRole.INSTANT, PhraseRole.PERIOD)
    conditions = events + states + times if events else times + states
    if not conditions or not (actions := of(PhraseRole.ACTION)):
        reason = "the request must say when and what, as in “when the door opens, turn on the light”"
        if conditions:
            reason += f"; no known command is in “{', '.join(conditions)}”"
        elif hour := BARE_HOUR.search(sentence):
            reason += f"; “{hour[0]}” could be morning or evening, so add am or pm"
        elif parts:
            reason += f"; no known time or event is in “{sentence}”"
        raise probatio.Invalid(reason)
    return conditions, of(PhraseRole.LAPSE) + actions


def _check_times(parts: list[tuple[PhraseRole, str]]) -> None:
    """Raise `probatio.Invalid` for a time or condition that could belong in two places."""
    waited = reminds = False
    happens = any(role is PhraseRole.EVENT for role, _ in parts)
    for role, phrase in parts:
        # Conditions are tested at the start, but "after 5 minutes if it is still open" means at the end.
        if waited and (role is PhraseRole.STATE or (role is PhraseRole.EVENT and _ABSENCE.search(phrase))):
            raise probatio.Invalid(
                f"“{phrase}” could be meant before or after the wait; put it first, or say how long it holds"
            )
        if reminds and happens and role is PhraseRole.INSTANT:
            raise probatio.Invalid(f"“{phrase}” could be part of the reminder; put the reminder in quotes")
        waited |= phrase.lower().startswith("wait ")
        reminds = bool(_REMINDER.match(phrase))


def _parts(sentence: str) -> list[tuple[PhraseRole, str]]:
    parts: list[tuple[PhraseRole, str]] = []
    unopened: list[int] = []
    current, opened_by, last_action = PhraseRole.EVENT, "", ""
    verb_at = 0  # Where the actions that share the latest verb begin.
    for joiner, opens, clause in _clauses(sentence):
        in_message = bool(parts) and parts[-1][0] is PhraseRole.ACTION and is_message(parts[-1][1])
        # After a colon, even "…, unlock the door" is what to say.
        after_colon = in_message and joiner == "," and re.search(r": [^\"“']", parts[-1][1])
        dictated = after_colon or (in_message and _REMINDER.match(parts[-1][1]))
        shares_verb = False
        if opens:
            current, opened_by = PhraseRole.STATE if opens in _STATES else PhraseRole.EVENT, opens
        elif _COMMAND.match(clause) and not dictated:
            current = PhraseRole.ACTION
        elif in_message and "only" not in joiner.lower():
            separator = joiner if joiner in ",;" else f" {joiner}"
            parts[-1] = (PhraseRole.ACTION, f"{parts[-1][1]}{separator} {clause}")
            continue
        elif current is PhraseRole.ACTION and not _is_when(clause):
            # "turn on the lamp and the fan"
            clause = f"{verb[1]} {clause}" if (verb := _COMMAND.match(last_action)) else clause
            shares_verb = True
        elif joiner.lower() == "then" and opened_by and parts:
            # Two events in a row are no condition, so what follows "then" has to be an action.
            current = PhraseRole.ACTION
        command = ""
        if current is not PhraseRole.ACTION:
            if not opens and joiner in ("", ",") and not _is_when(clause):
                unopened.append(len(parts))
            clause, command = _without_command(clause)
            happens = opened_by == "if" and not _STATIVE.search(clause)
            parts += _with_time(PhraseRole.EVENT if happens else current, clause)
        if command or current is PhraseRole.ACTION:
            current, last_action = PhraseRole.ACTION, command or clause
            verb_at = verb_at if shares_verb else len(parts)
            _add_action(parts, last_action, verb_at, then=joiner.lower() == "then")
    if not last_action and len(unopened) == 1:
        # "feed the cat at 7 am": a script's name can start with any verb.
        parts[unopened[0]] = (PhraseRole.ACTION, parts[unopened[0]][1])
    return parts


def _add_action(parts: list[tuple[PhraseRole, str]], clause: str, verb_at: int, *, then: bool) -> None:
    """Append an action. A time as in "the lamp and the fan for 5 minutes" is for all from `verb_at`."""
    (kind, action), *rest = _with_time(PhraseRole.ACTION, clause)
    if kind is PhraseRole.ACTION and not _has_text(action) and not _REMINDER.match(action):
        sharing = {n: phrase for n, (role, phrase) in enumerate(parts) if n >= verb_at and role is kind}
        bare = (phrase for phrase in sharing.values() if not _LEVEL.search(phrase))
        if (level := _LEVEL.search(action)) and any(bare):
            raise probatio.Invalid(f"“{level[0]}” could be meant for one device or for all; say it for each")
        if later := _LATER.search(action):
            action = action[: later.start()]
            parts.insert(verb_at, (PhraseRole.ACTION, f"wait {later[1] or later[2]}"))
        elif lasting := _LASTING.search(action):
            for index, phrase in sharing.items():
                if not _LASTING.search(phrase):
                    parts[index] = (PhraseRole.ACTION, phrase + lasting[0])
    if then and any(role is PhraseRole.ACTION and _LASTING.search(phrase) for role, phrase in parts):
        action = f"then {action}"
    parts += [(kind, action), *rest]


def _is_when(clause: str) -> bool:
    return any(pattern.match(clause) for pattern in (_TIME, _WITHOUT, _SINCE))


def _has_text(clause: str) -> bool:
    """Whether the clause spells out a message, whose text must not be parsed."""
    return is_message(clause) and bool(re.search(r"""["“':]\D|\b(that|saying)\b""", clause))


def _without_command(clause: str) -> tuple[str, str]:
    """Split a clause into a condition and the command, if any, that follows it with no comma."""
    found = _UNMARKED_COMMAND.search(clause)
    if _TIME.match(clause):
        found = re.search(rf" (?=(?:{_VERBS})\b)", clause, re.IGNORECASE)
    return (clause[: found.start()], clause[found.end() :]) if found else (clause, "")


def _clauses(sentence: str) -> Iterator[tuple[str, str, str]]:
    """Yield each clause after the word that joins it on and the word, if any, that opens a condition."""
    start, joiner, opens = 0, "", ""
    for found in (*_JOINER.finditer(sentence), None):
        if found and (found["kept"] or (found["opens"] and found.end() == len(sentence))):
            continue
        if clause := sentence[start : found.start() if found else None].strip():
            yield joiner, opens, clause
            opens = ""
        if found:
            start, joiner, opens = found.end(), found[0], (found["opens"] or opens).lower()


def _with_time(role: PhraseRole, clause: str) -> list[tuple[PhraseRole, str]]:
    """Split a time off the end of a clause as a condition of its own, unless it is part of a message."""
    if _has_text(clause):
        return [(role, clause)]
    if lapse := _WITHOUT.search(clause) or _SINCE.search(clause):
        before = clause[: lapse.start()].strip()
        if role is PhraseRole.ACTION and before.endswith(" for") and lapse.re is _SINCE:
            return [(role, f"{before} {lapse['span']}"), *_with_time(PhraseRole.EVENT, lapse["what"])]
        return (_with_time(role, before) if before else []) + _lapse(lapse)
    time = _TIME.search(clause)
    if time is None:
        return [(role, clause)]
    before, when = clause[: time.start()], clause[time.start() :]
    if time[0].lower().startswith("every") and re.search(r"\b(on|off) $", before):
        return [(role, clause)]
    rest = before.strip().removesuffix(" only")
    kind = PhraseRole.INSTANT if _INSTANT.search(when) else PhraseRole.PERIOD
    if role is PhraseRole.ACTION and rest:
        # "at sunset for 2 hours" and "remind me at noon to eat" go on with the action.
        more = re.search(r" to \D.*", when) if is_message(rest) else _LASTING.search(when)
        if more:
            rest, when = rest + more[0], when[: more.start()]
    days = []
    # A phrase of its own, since a workday sensor may answer it.
    if (workdays := _WORKDAYS.search(when)) and workdays[0] != when:
        days, when = [(PhraseRole.PERIOD, workdays[0])], " ".join(when.replace(workdays[0], "").split())
    if re.fullmatch(r"(it is|it's|the time is|)", rest, re.IGNORECASE):
        return [(kind, f"{rest} {when}".strip()), *days]
    return [(role, rest), (kind, when), *days]


def _lapse(found: re.Match[str]) -> list[tuple[PhraseRole, str]]:
    """Turn "after 5 minutes without motion" or "5 minutes after it closes" into an event with a time."""
    (_, what), *rest = _with_time(PhraseRole.EVENT, found["what"])
    if found.re is _WITHOUT:
        return [(PhraseRole.EVENT, f"no {what} for {found['span']}"), *rest]
    if _SETTLES.search(what):
        return [(PhraseRole.EVENT, f"{what} for {found['span']}"), *rest]
    return [(PhraseRole.EVENT, what), (PhraseRole.LAPSE, f"wait {found['span']}"), *rest]

"""Puts a name in place of "it", so that each phrase of a sentence can stand alone."""

import re

from .phrases import is_message

# Only before the state of a device: the "it" of "it is dark" or "it rains" stands for nothing.
_SUBJECT = re.compile(
    r"(?:it|they)(?P<short>'s|'re)?"
    r"(?=(?: (?:is|are|was|were|has|have|been|gets?|comes?|still|left|turn\w*|switch\w*))*"
    r" (?:on|off|open|close|shut|lock|unlock|start|stop|finish)(?:s|es|d|ed|ped)?(?: for .*)?$)",
    re.IGNORECASE,
)
_OBJECT = re.compile(r" (?:it|them)\b", re.IGNORECASE)
_MOVING = re.compile(r"\b(?:close|lock|open|shut|unlock)\b", re.IGNORECASE)
_NAME = re.compile(
    r"(?P<name>(?:the|my|our|all) .+?)"
    r"(?: (?:on|off|to|for|is|are|was|has|have|stays?|turns?|opens?|closes?|starts?|stops?)\b|$)",
    re.IGNORECASE,
)


class PronounResolver:
    """Replaces "it" and "them" with an earlier name. It must get the phrases in sentence order."""

    def __init__(self, command: re.Pattern[str]) -> None:
        """`command` matches the verb with which an action begins."""
        self._command = command
        self._names: list[str] = []
        self._last_acts = self._last_moves = False

    def resolve(self, phrase: str, *, acts: bool) -> str:
        """Replace the phrase's pronoun, if the phrase follows an action or only one name came before."""
        if acts and is_message(phrase):
            return phrase
        verb = self._command.match(phrase) if acts else None
        start = verb.end() if verb else 0
        # In "when the door opens turn on the light and close it", it is not the light that is closed.
        moves = bool(verb and _MOVING.search(verb[0]))
        follows = self._last_acts and (self._last_moves or not moves)
        if self._names and (follows or len(set(self._names)) == 1):
            if verb and (found := _OBJECT.match(phrase, start)):
                return f"{phrase[:start]} {self._names[-1]}{phrase[found.end() :]}"
            if not acts and (found := _SUBJECT.match(phrase)):
                return f"{self._names[-1]}{' is' if found['short'] else ''}{phrase[found.end() :]}"
        rest = phrase[start:].strip()
        if named := _NAME.match(rest):
            # After "the lamp and the fan", neither alone is meant.
            twice = acts and self._last_acts
            self._names.append(named["name"])
            self._last_acts, self._last_moves = acts and not twice, moves
        elif acts and not phrase.lower().startswith("wait"):
            self._names, self._last_acts = [], False
        return phrase

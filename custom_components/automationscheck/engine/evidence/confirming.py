"""Which marks show a finding of the checks, and what that makes of it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ..model.arguments import Text
from ..model.findings import Finding, Paragraph, Seen, Severity
from ..model.home import Routine
from .marks import ERROR, NAMING, Mark, kind_of

# What takes the place of each sentence of doubt, once the fault has happened.
_SURE = {
    "conflict_unsure": None,
    "flaw_doubtful": None,
    "loop_assumed": None,
    "loop_unsure": "loop",
    "self_trigger_unsure": "self_trigger",
}
_BEFORE_THE_CALL = ("broken_template", "undefined_variable", "unknown_action")
_HARMLESS = ("conflict_slight", "loop_echoes", "told_by_spook")


def shows(mark: Mark, finding: Finding) -> bool:
    """Whether the mark is a case of what the finding claims."""
    return mark.kind == kind_of(finding.type) and _SHOWS.get(mark.kind, _pair)(mark, finding)


def keys_of(finding: Finding) -> set[str]:
    """Of its automations."""
    return {routine.key for routine in finding.routines}


def _disputes(mark: Mark, finding: Finding) -> bool:
    return mark.subject in (*finding.extent.entities, *finding.details.get("entities", ()))


def _conflict(mark: Mark, finding: Finding) -> bool:
    keys = keys_of(finding)
    return _disputes(mark, finding) and len({each.side for each in mark.shares if each.key in keys}) > 1


def _pair(mark: Mark, finding: Finding) -> bool:
    return _disputes(mark, finding) and keys_of(finding).issuperset(mark.routines)


def _loop(mark: Mark, finding: Finding) -> bool:
    return keys_of(finding).issuperset(mark.routines) and (len(mark.routines) > 1) == (finding.type == "loop")


def _dropped(mark: Mark, finding: Finding) -> bool:
    return any((routine.key, path) in mark.places for routine, path in finding.locations)


def _error(mark: Mark, finding: Finding) -> bool:
    if finding.type in NAMING and finding.subject not in mark.named:
        return False
    if mark.of_the_action and finding.type in _BEFORE_THE_CALL:
        return False
    key, path = mark.places[0]
    # Top-level variables are rendered before there is a step.
    return any(
        routine.key == key and f"{place}/".startswith(f"{path or 'variables'}/")
        for routine, place in finding.locations
    )


_SHOWS: dict[str, Callable[[Mark, Finding], bool]] = {
    "conflict": _conflict,
    "dropped_run": _dropped,
    "loop": _loop,
    ERROR: _error,
}


def seen_in(marks: Sequence[Mark], routines: Mapping[str, Routine]) -> Seen:
    """One event can leave a mark for each entity and attribute, and still counts once."""
    times: Counter[tuple[str, str]] = Counter()
    for mark in marks:
        times[("", "") if mark.kind in (ERROR, "dropped_run") else (mark.subject, mark.attribute)] += (
            mark.times
        )
    latest = max(marks, key=lambda mark: mark.last)
    traces = tuple((routines[key], run_id) for key, run_id in latest.traces if key in routines)
    return Seen(max(times.values()), latest.last, traces)


def is_harmless(finding: Finding) -> bool:
    """Whether it is a note for another reason than doubt."""
    return any(each.key in _HARMLESS for paragraph in finding.message for each in paragraph.sentences)


def confirmed(finding: Finding, seen: Seen) -> Finding:
    """A note that was only uncertain becomes a warning."""
    if finding.severity is not Severity.NOTE or is_harmless(finding):
        return replace(finding, seen=seen)
    message = tuple(map(_without_doubt, finding.message))
    return replace(finding, seen=seen, severity=Severity.WARNING, message=message)


def _without_doubt(paragraph: Paragraph) -> Paragraph:
    keys = ((_SURE.get(each.key, each.key), each) for each in paragraph.sentences)
    return paragraph._replace(sentences=tuple(Text(key, each.arguments) for key, each in keys if key))

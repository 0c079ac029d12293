"""Which marks show a finding of the checks, and what that makes of it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..model.findings import Confidence, Finding, Paragraph, Seen, Severity
from ..model.home import Routine
from ..model.messages import Text
from .model import ERROR, Confirmation, Observation


def routine_keys(finding: Finding) -> set[str]:
    """Of its automations."""
    return {routine.key for routine in finding.routines}


def seen_in(marks: Sequence[Observation], routines: Mapping[str, Routine]) -> Seen:
    """One event can leave a mark for each entity and attribute, and still counts once."""
    times: Counter[tuple[str, str]] = Counter()
    for mark in marks:
        times[("", "") if mark.kind in (ERROR, "dropped_run") else (mark.subject, mark.attribute)] += (
            mark.times
        )
    latest = max(marks, key=lambda mark: mark.last)
    traces = tuple((routines[key], run_id) for key, run_id in latest.traces if key in routines)
    return Seen(max(times.values()), latest.last, traces)


def is_about_its_entities(mark: Observation, finding: Finding) -> bool:
    """Whether an observation concerns an entity that the finding's automations disagree about."""
    return mark.subject in (*finding.extent.entities, *finding.details.get("entities", ()))


def between_its_automations(kind: str) -> Confirmation:
    """Confirm a finding when its automations were seen to disagree about one of its entities."""
    return Confirmation(
        kind,
        lambda mark, finding: (
            is_about_its_entities(mark, finding) and routine_keys(finding).issuperset(mark.routines)
        ),
    )


def is_at_its_step(mark: Observation, finding: Finding) -> bool:
    """Whether a run ended in an error at one of the finding's locations."""
    key, path = mark.places[0]
    # Top-level variables are rendered before there is a step.
    return any(
        source.key == key and f"{place}/".startswith(f"{path or 'variables'}/")
        for source, place in finding.locations
    )


BY_AN_ERROR = Confirmation(ERROR, is_at_its_step, {"flaw_doubtful": None})
"""Confirms a finding which claims that a step raises an error."""
BY_AN_ERROR_BEFORE_THE_CALL = BY_AN_ERROR._replace(
    shows=lambda mark, finding: not mark.of_the_action and is_at_its_step(mark, finding)
)
"""Confirms a finding which claims that a step raises an error before its action gets the call."""


def confirmed(finding: Finding, seen: Seen, confirmation: Confirmation) -> Finding:
    """Add what was seen to a finding. A doubtful note becomes a warning, and loses its sentences of doubt."""
    if finding.confidence is Confidence.PROVEN:
        return replace(finding, seen=seen)

    def without_doubt(paragraph: Paragraph) -> Paragraph:
        keys = ((confirmation.sure_texts.get(each.key, each.key), each) for each in paragraph.sentences)
        return paragraph._replace(sentences=tuple(Text(key, each.arguments) for key, each in keys if key))

    message = tuple(map(without_doubt, finding.message))
    return replace(finding, seen=seen, severity=Severity.WARNING, message=message)

"""Decides which observations confirm a finding, and upgrades the findings that they confirm."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..model.findings import Confidence, Finding, Paragraph, Seen, Severity
from ..model.home import Routine
from ..model.messages import Text
from .model import ERROR, Confirmation, Observation


def routine_keys(finding: Finding) -> set[str]:
    """Return the keys of a finding's automations and scripts."""
    return {routine.key for routine in finding.routines}


def seen_in(observations: Sequence[Observation], routines: Mapping[str, Routine]) -> Seen:
    """Summarise how often and when observations happened. An event on several entities counts once."""
    times: Counter[tuple[str, str]] = Counter()
    for each in observations:
        subject = ("", "") if each.kind in (ERROR, "dropped_run") else (each.subject, each.attribute)
        times[subject] += each.times
    latest = max(observations, key=lambda each: each.last)
    traces = tuple((routines[key], run_id) for key, run_id in latest.traces if key in routines)
    return Seen(max(times.values()), latest.last, traces)


def is_about_its_entities(observation: Observation, finding: Finding) -> bool:
    """Whether an observation concerns an entity that the finding's automations disagree about."""
    return observation.subject in (*finding.extent.entities, *finding.details.get("entities", ()))


def between_its_automations(kind: str) -> Confirmation:
    """Return a rule that confirms a finding when its automations were seen to clash over its entities."""

    def shows(observation: Observation, finding: Finding) -> bool:
        same_routines = routine_keys(finding).issuperset(observation.routines)
        return same_routines and is_about_its_entities(observation, finding)

    return Confirmation(kind, shows)


def is_at_its_step(observation: Observation, finding: Finding) -> bool:
    """Whether a run ended in an error at one of the finding's locations."""
    key, path = observation.places[0]
    # Top-level variables are rendered before there is a step.
    return any(
        source.key == key and f"{place}/".startswith(f"{path or 'variables'}/")
        for source, place in finding.locations
    )


BY_AN_ERROR = Confirmation(ERROR, is_at_its_step, {"flaw_doubtful": None})
"""Confirms a finding which claims that a step raises an error."""
BY_AN_ERROR_BEFORE_THE_CALL = BY_AN_ERROR._replace(
    shows=lambda observation, finding: not observation.of_the_action and is_at_its_step(observation, finding)
)
"""Confirms a finding which claims that a step raises an error before its action gets the call."""


def confirmed(finding: Finding, seen: Seen, confirmation: Confirmation) -> Finding:
    """Add what was seen to a finding. A doubtful note becomes a warning, and loses its caveats."""
    if finding.confidence is Confidence.PROVEN:
        return replace(finding, seen=seen)

    def without_doubt(paragraph: Paragraph) -> Paragraph:
        keys = ((confirmation.sure_texts.get(each.key, each.key), each) for each in paragraph.sentences)
        return paragraph._replace(sentences=tuple(Text(key, each.arguments) for key, each in keys if key))

    message = tuple(map(without_doubt, finding.message))
    return replace(finding, seen=seen, severity=Severity.WARNING, message=message)

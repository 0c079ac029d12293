"""Downgrades a finding to a note if it depends on the placeholder for a missing secret or file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..engine.checks import TYPES
from ..engine.config.key_spellings import DATA_KEYS, LABEL_KEYS, VARIABLE_KEYS, action_of
from ..engine.config.tree import parse
from ..engine.model.findings import Finding, Report, Severity, paragraph
from ..engine.model.home import Routine
from ..engine.model.messages import Value, listing, text
from ..load.folder.home import LoadedFolder
from ..load.folder.yaml_values import mapping, missing_in

_LABELS = (*LABEL_KEYS, "webhook_id")
_ROUTINE_DOMAINS = ("script.", "automation.")


def downgrade_if_uncertain(finding: Finding, report: Report, loaded: LoadedFolder) -> Finding:
    """Return the finding unchanged, or as a note that names the placeholders on which it depends."""
    if TYPES[finding.type].claims_never:
        per_routine = [set(_placeholders_behind(finding, each, report, loaded)) for each in finding.routines]
        # One automation that has the fault without any placeholder proves it.
        missing = sorted(set().union(*per_routine)) if all(per_routine) else []
    else:
        configs = [loaded.written(location.source).config for location in finding.locations]
        values = [each.value for each in finding.details.values() if isinstance(each, Value)]
        missing = [written for written in missing_in(configs) if written in values]
    if not missing:
        return finding
    message = (*finding.message, paragraph(text("not_certain_without", missing=listing(missing, "comma"))))
    return replace(finding, severity=Severity.NOTE, message=message)


def _placeholders_behind(
    finding: Finding, routine: Routine, report: Report, loaded: LoadedFolder
) -> Iterator[str]:
    run = {routine, *report.called.get(routine, ())}
    others = set(finding.routines) - run
    places = [
        each for each in finding.locations if isinstance(each.source, Routine) and each.source not in others
    ]
    passed_on = any(each.routine != routine for each in places)
    for each in run.union(place.routine for place in places) if passed_on else [routine]:
        yield from _control_placeholders(loaded.written(each).config, passed_on=passed_on)
    if finding.type == "invalid_action":
        for place in places:
            step = mapping(_value_at(loaded.written(place.source).config, place.path))
            yield from missing_in([step.get(key) for key in DATA_KEYS])


def _control_placeholders(config: Any, *, passed_on: bool) -> Iterator[str]:
    """Yield the placeholders that can change a run's path. Call data counts only if a script gets it."""
    todo = [config]
    while todo:
        if isinstance(item := todo.pop(), list):
            todo += item
        elif isinstance(item, dict):
            starts = passed_on and str(action_of(item)).startswith(_ROUTINE_DOMAINS)
            for key, value in item.items():
                if key in VARIABLE_KEYS or (starts and key in DATA_KEYS):
                    yield from missing_in(value)
                elif key not in (*_LABELS, *DATA_KEYS):
                    todo += (key, value)
        else:
            yield from missing_in(item)


def _value_at(config: Any, path: str) -> Any:
    for key in parse(config).keys_of(path):
        try:
            config = config[key]
        except LookupError, TypeError:
            break
    return config

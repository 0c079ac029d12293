"""Which of the flaws that were sighted still stand once all has been read."""

from dataclasses import replace

from ..model.behaviour import Sighting
from ..templates.inspection import Notes

# Of one flaw in one place. A loop or a script that is called often shows it again and again.
_WAYS = 8


def settled(sightings: list[tuple[Sighting, int | None]], notes: Notes) -> tuple[Sighting, ...]:
    """What a template makes sure of may be missing on purpose, unless a trigger needs it."""
    kept: dict[object, list[Sighting]] = {}
    for sighting, test in sightings:
        flaw = sighting.flaw
        if test in notes.varied:
            continue
        if flaw.subject in notes.tested and _may_be_meant(sighting):
            if (severity := notes.tested[flaw.subject]) is None:
                continue
            sighting = sighting._replace(flaw=replace(flaw, severity=severity))
        kept.setdefault((flaw.type, flaw.subject, flaw.severity, sighting.location), []).append(sighting)
    return tuple(each for alike in kept.values() for each in alike[:_WAYS])


def _may_be_meant(sighting: Sighting) -> bool:
    flaw = sighting.flaw
    if flaw.excerpt:
        return flaw.type in ("unknown_entity", "unknown_target")
    return flaw.type == "unknown_entity" and not sighting.location.path.startswith("triggers/")

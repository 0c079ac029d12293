"""Adds the scenes, groups, helpers, people and dashboards that name something missing to the findings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from ..checks.references.unknown_names import MAX_SUGGESTED, with_entity_history, with_suggestion
from ..config.entity_ids import REGISTRY_ID
from ..model.behaviour import Behaviour
from ..model.catalog import Catalog
from ..model.facts import RemovedDevice
from ..model.findings import CommonCause, DiagramNode, Finding, Severity, paragraph
from ..model.flaws import Flaw
from ..model.home import Home, OtherSource
from ..model.location import Location
from ..model.messages import listing, quoted, text
from ..read.missing_names import missing_flaw
from .index import ReferenceIndex, references_of

_MISSING = ("unknown_entity", "unknown_target")


def with_other_sources(
    findings: Iterable[Finding], home: Home, catalog: Catalog, behaviours: Sequence[Behaviour]
) -> list[Finding]:
    """Return the findings with every source of a missing name in its one finding, and with its cause."""
    found = {(each.type, each.subject) if each.type in _MISSING else each: each for each in findings}
    uses: dict[tuple[str, str], tuple[Flaw, list[Location]]] = {}
    for flaw, place in _missing(home, catalog):
        uses.setdefault((flaw.type, flaw.subject), (flaw, []))[1].append(place)
    needs = _Needs(home, behaviours)
    for number, (key, (flaw, places)) in enumerate(sorted(uses.items())):
        finding = found.get(key) or _new(catalog, flaw, places[0], suggest=number < MAX_SUGGESTED)
        found[key] = _with_places(finding, flaw, places, needs)
    return [_with_device(each, home, catalog) if each.type in _MISSING else each for each in found.values()]


def _missing(home: Home, catalog: Catalog) -> Iterator[tuple[Flaw, Location]]:
    for source in home.sources:
        for keys, kind, name in references_of(source):
            # Asking the catalog has the entity watched, which is too much for all that dashboards show.
            if (source.only_shows and name in home.entities) or name in home.registry_ids:
                continue
            if kind == "entity_id" and REGISTRY_ID.fullmatch(name):
                name = home.inventory.former_ids.get(name, "")
            flaw = missing_flaw(catalog, kind, name) if name and not catalog.action(name) else None
            if flaw and flaw.type in _MISSING:
                yield flaw, Location(source, "/".join(map(str, keys)))


class _Needs:
    """Works out whether an automation or script that is checked depends on a source."""

    def __init__(self, home: Home, behaviours: Sequence[Behaviour]) -> None:
        self._index, self._behaviours = ReferenceIndex(home), behaviours
        self._needed: dict[OtherSource, bool] = {}

    def severity(self, source: OtherSource) -> Severity:
        if source.only_shows:
            return Severity.NOTE
        if source not in self._needed:
            provided = self._index.followers(filter(None, (source.entity_id, *source.more_entities)))
            self._needed[source] = not self._used.isdisjoint((*provided, *self._index.naming(*provided)))
        return Severity.ERROR if self._needed[source] else Severity.WARNING

    @cached_property
    def _used(self) -> set[object]:
        """The routines that are checked, and the scenes and groups that pass their commands on."""
        through = {effect.through for each in self._behaviours for effect in each.effects}
        return {*through, *(each.routine for each in self._behaviours)}


def _new(catalog: Catalog, flaw: Flaw, place: Location, *, suggest: bool) -> Finding:
    """Return a finding for a name that no automation or script uses. It has no places yet."""
    source = place.source
    route = (
        DiagramNode("entity", source, source.entity_id or None),
        DiagramNode("step", text(f"hop_{flaw.type}")),
    )
    details = {"automation": None, "suggestion": None, **flaw.details}
    advice = (text(f"{flaw.type}_advice"),)
    finding = Finding(flaw.type, Severity.NOTE, (), (), advice, (), flaw.subject, details, (route,))
    finding = with_entity_history(catalog, finding) if flaw.type == "unknown_entity" else finding
    return with_suggestion(catalog, finding) if suggest and not finding.details["suggestion"] else finding


def _with_places(finding: Finding, flaw: Flaw, places: list[Location], needs: _Needs) -> Finding:
    sources = [
        each for each in dict.fromkeys(place.source for place in places) if isinstance(each, OtherSource)
    ]
    severity = min((finding.severity, *map(needs.severity, sources)), key=lambda each: each.rank)
    names = listing(text(f"source_{each.role}", name=each) for each in sources)
    if finding.routines:
        message = (*finding.message, paragraph(text("also_named_by", sources=names)))
    else:
        causes = (sentence for each in finding.message for sentence in each.sentences)
        message = (paragraph(text(f"{flaw.type}_lead", where=names, reason=flaw.reason), *causes),)
    return replace(finding, severity=severity, message=message, locations=(*finding.locations, *places))


def _with_device(finding: Finding, home: Home, catalog: Catalog) -> Finding:
    """Give the findings about one removed device, and about its entities, a common cause."""
    devices = home.inventory.former_devices
    device = devices.get(finding.subject) or next(
        (each for each in devices.values() if each.id == finding.subject), None
    )
    if not device or not catalog.is_missing("device_id", device.id):
        return finding
    removed = paragraph(text("device_removed", name=quoted(device.name)))
    cause = CommonCause(device.id, finding.subject, "same_device")
    facts = (*finding.facts, RemovedDevice(device.id))
    return replace(finding, message=(*finding.message, removed), cause=cause, facts=facts)

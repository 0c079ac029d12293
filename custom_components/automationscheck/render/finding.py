"""Renders a finding as text with all secrets hidden. Every output shows this or its `public` form."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from homeassistant.util import dt as dt_util

from ..engine.internal_errors import log_internal_error
from ..engine.model.behaviour import WrittenConditions
from ..engine.model.facts import OfRule
from ..engine.model.findings import DiagramNode, Finding, Paragraph, Severity, TimelineEntry, paragraph
from ..engine.model.home import OtherSource, Routine, Source
from ..engine.model.location import Location
from ..engine.model.messages import Argument, Duration, NamedTarget, Text, Timestamp, listing, quoted, text
from ..redaction.safe_values import SafeValues
from .message_arguments import ArgumentRenderer
from .names import trace_link
from .phrases.conditions import separately
from .phrases.values import Verbatim
from .rich_text import Passage, Span, Spans, markdown, markdown_passages, plain, plain_passages, shorten

MAX_NODES = 40
_REPAIR_PLACES = 8
_MAX_ITEMS = 8
_MAX_STEPS = 3
_MAX_TITLE_NAME = 80
_TITLE_NAMES = 2
_TITLE_KEYS = {"unknown_action": "action", "unknown_entity": "entity"}


class RenderedLocation(NamedTuple):
    """An automation or script that takes part in a finding, with the steps concerned."""

    name: str
    entity_id: str
    link: str | None
    blueprint: str | None
    steps: list[str]
    """The descriptions of the first few steps concerned."""
    more_steps: int
    line: Spans
    """The name, blueprint and steps together as one line with links."""


class RenderedNode(NamedTuple):
    """One node of a finding's diagram, such as an automation or an entity."""

    kind: str
    name: str
    entity_id: str | None
    value: str
    link: str | None


class RenderedFinding:
    """Renders a finding's parts on first use, since most findings of a large home are only counted."""

    def __init__(self, finding: Finding, words: ArgumentRenderer) -> None:
        self.finding, self.words, self.id = finding, words, finding.id

    @cached_property
    def public(self) -> RenderedFinding:
        """The same finding with only values known to be safe, for outputs that any user can read."""
        finding, words, reason = self.finding, self.words, self.finding.details.get("reason")
        named = (each.id for _, each in getattr(reason, "arguments", ()) if isinstance(each, NamedTarget))
        entity_ids = [*finding.extent.entities, finding.subject, *named]
        safe = SafeValues(words.names.catalog, entity_ids, finding.details.get("states", ()))
        redactor = words.redactor.for_anyone(safe)
        return RenderedFinding(finding, ArgumentRenderer(words.names, redactor, words.language))

    def name(self, routine: Source) -> str:
        """Return the redacted name of an automation, script or other source in the finding."""
        return self.words.redactor.name(routine.name)

    @cached_property
    def _heading(self) -> dict[str, str]:
        routines = self.finding.named
        names = (shorten(self.name(each), _MAX_TITLE_NAME) for each in routines[:_TITLE_NAMES])
        parts = [quoted(Verbatim(name)) for name in names]
        if len(routines) > _TITLE_NAMES:
            parts.append(text("more", count=len(routines) - _TITLE_NAMES))
        prefix = f"{self.words.texts['note_prefix']} " if self.finding.severity is Severity.NOTE else ""
        heading = {"prefix": prefix, "names": self.words.plain(listing(parts))}
        if fact := self.finding.fact(OfRule):
            heading["rule"] = shorten(self.name(fact.rule.source), _MAX_TITLE_NAME)
        if key := _TITLE_KEYS.get(self.finding.type):
            heading[key] = shorten(self.words.plain(self.finding.subject, key), _MAX_TITLE_NAME)
        return heading

    @property
    def title(self) -> str:
        """The title of the finding's repair, without the prefix of a note."""
        return self.words.texts[f"title_{self.finding.type}"].format_map(self._heading | {"prefix": ""})

    def evidence(self) -> Spans:
        """Return how often the fault was seen in runs, with links to the traces. Empty if it never was."""
        if (seen := self.finding.seen) is None:
            return []
        spans = self.words.spans(text("seen", count=seen.times, when=Timestamp(seen.last)))
        for position, (routine, run_id) in enumerate(seen.traces[:_MAX_ITEMS]):
            name = shorten(self.name(routine), _MAX_TITLE_NAME)
            lead = ", " if position else f" {self.words.plain(text('seen_traces', count=len(seen.traces)))} "
            spans += Span(lead), Span(name, trace_link(routine, run_id))
        return spans

    def moments(self) -> list[tuple[str, Spans]]:
        """Return the finding's timeline as pairs of a time and what happens then."""
        return [(self.words.plain(time), self.words.spans(says)) for time, says in self._timeline()]

    def _timeline(self) -> list[tuple[Text, Text]]:
        entries = self.finding.timeline.entries if self.finding.timeline else ()
        return [(_time(earlier, entry), entry.says) for earlier, entry in pairwise((None, *entries)) if entry]

    def passages(self, *, with_timeline: bool = True) -> list[Passage]:
        """Return the finding's message as paragraphs with links."""
        message = list(self.finding.message)
        if with_timeline and (entries := self._timeline()):
            items = (text("beat", time=time, what=says) for time, says in entries)
            message.insert(1, paragraph(text("timeline"), items=items, ordered=True))
        try:
            return [_passage(self.words, each) for each in message]
        except Exception as error:
            log_internal_error(self.id, error)
            return [_passage(self.words, paragraph(text("untellable")))]

    @cached_property
    def message(self) -> str:
        """The finding's message as plain text."""
        return plain_passages(self.passages())

    @cached_property
    def fix(self) -> str:
        """The advice on how to fix the finding, as plain text."""
        return plain(_sentences(self.words, self.finding.advice))

    @cached_property
    def _details(self) -> dict[str, Any]:
        raw = ArgumentRenderer(self.words.names, self.words.redactor, None)
        return {key: _detail(raw, value, key) for key, value in self.finding.details.items()}

    def places(self, most: int) -> tuple[list[RenderedLocation], int]:
        """Return the first `most` automations and scripts that take part, and how many more there are."""
        paths: dict[Source, list[Location]] = {source: [] for source in self.finding.sources}
        for location in self.finding.locations:
            paths[location.source].extend(
                [location] if location.path and isinstance(location.source, Routine) else ()
            )
        places = [_place(self.words, source, paths[source]) for source in list(paths)[:most]]
        return places, len(paths) - len(places)

    def routes(self) -> list[list[RenderedNode]]:
        """Return the finding's diagram for the card to draw, as rows of nodes."""
        return [_route(self.words, route) for route in self.finding.routes]

    @cached_property
    def placeholders(self) -> dict[str, str]:
        """The placeholders of the finding's repair: plain text in the title, Markdown in the description."""
        places, more = self.places(_REPAIR_PLACES)
        where = [place.line for place in places]
        if more:
            where.append(self.words.spans(text("and_more", count=more)))
        return self._heading | {
            "message": markdown_passages([Passage(self.evidence(), [], False), *self.passages()]),
            "fix": markdown([Span(self.fix)]),
            "where": "\n".join(f"- {markdown(line)}" for line in where),
        }

    def as_dict(self, *, ignored: bool = False, most: int | None = None) -> dict[str, Any]:
        """Return the finding as public JSON, with at most `most` automations and locations."""
        finding, seen, redact = self.finding, self.finding.seen, self.words.redactor.name
        return {
            "id": finding.id,
            "type": finding.type,
            "severity": finding.severity.value,
            "ignored": ignored,
            "source": "observed" if finding.observed else "configuration",
            "seen": seen and {"count": seen.times, "last": dt_util.utc_from_timestamp(seen.last).isoformat()},
            "automations": list(map(self.name, finding.routines[:most])),
            "entity_ids": [redact(each.entity_id) for each in finding.routines[:most]],
            "message": self.message,
            "fix": self.fix,
            "locations": [
                {
                    routine.kind: self.name(routine),
                    "entity_id": redact(routine.entity_id) or None,
                    "path": path,
                }
                for routine, path in finding.locations[:most]
            ],
            # A copy, since the caller may change it.
            **{key: list(each) if isinstance(each, list) else each for key, each in self._details.items()},
        }


def _time(earlier: TimelineEntry | None, entry: TimelineEntry) -> Text:
    if earlier is None:
        return text("beat_start")
    if entry.seconds is None or earlier.seconds is None:
        return text("beat_later")
    if entry.seconds == earlier.seconds:
        return text("beat_at_once")
    return text("beat_after", duration=Duration(entry.seconds))


def _sentences(words: ArgumentRenderer, sentences: Iterable[Text]) -> Spans:
    said = {plain(spans): spans for spans in map(words.spans, sentences)}
    return [span for spans in said.values() for span in (Span(" "), *spans)][1:]


def _passage(words: ArgumentRenderer, paragraph: Paragraph) -> Passage:
    parts: list[Argument] = []
    for item in paragraph.items:
        parts += separately(item) if isinstance(item, WrittenConditions) else [item]
    items = [spans for spans in map(words.spans, parts) if spans]
    if not paragraph.ordered:
        items = list({plain(spans): spans for spans in items}.values())
    if len(items) > _MAX_ITEMS + 1:
        items[_MAX_ITEMS:] = [words.spans(text("and_more", count=len(items) - _MAX_ITEMS))]
    return Passage(_sentences(words, paragraph.sentences), items, paragraph.ordered)


def _detail(raw: ArgumentRenderer, value: Argument, key: str) -> Any:
    if isinstance(value, list):
        return [_detail(raw, item, key) for item in value]
    if isinstance(value, str):
        return raw.redactor.text(str(value), key)
    try:
        return None if value is None else raw.plain(value, key)
    except Exception as error:
        return raw.plain(log_internal_error("a finding's key", error))


def _place(words: ArgumentRenderer, routine: Source, locations: list[Location]) -> RenderedLocation:
    steps, more = [words.plain(each) for each in locations[:_MAX_STEPS]], max(len(locations) - _MAX_STEPS, 0)
    who: Argument = NamedTarget(routine.entity_id)
    if isinstance(routine, OtherSource):
        who = text(f"source_{routine.role}", name=routine)
    elif routine.kind == "script":
        who = text("place_script", name=who)
    if blueprint := routine.blueprint if isinstance(routine, Routine) else None:
        who = text("place_blueprint", name=who, blueprint=blueprint)
    where = "; ".join([*steps, *([words.plain(text("and_more", count=more))] if more else ())])
    line = [*words.spans(who), *([Span(f": {where}")] if where else ())]
    name, entity_id = words.redactor.name(routine.name), words.redactor.name(routine.entity_id)
    link = getattr(routine, "url", None) or words.names.link(NamedTarget(routine.entity_id))
    return RenderedLocation(name, entity_id, link, blueprint, steps, more, line)


def _route(words: ArgumentRenderer, route: tuple[DiagramNode, ...]) -> list[RenderedNode]:
    nodes = list(route)
    if len(nodes) > MAX_NODES:
        # Both ends stay, as that is where a cycle closes and a clash happens.
        left_out = slice(MAX_NODES // 2, -MAX_NODES // 2 + 1)
        nodes[left_out] = [DiagramNode("gap", text("hop_gap", count=len(nodes[left_out])))]
    return [
        RenderedNode(
            node.kind,
            words.plain(node.label),
            None if node.entity_id and words.redactor.entity(node.entity_id) else node.entity_id,
            words.plain(node.value),
            words.names.link(node.label) if isinstance(node.label, NamedTarget) else None,
        )
        for node in nodes
    ]

"""A finding in words, with no secret left in it. Every outlet shows this or its `public` form."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from homeassistant.util import dt as dt_util

from ..engine.internal_errors import failed
from ..engine.model.behaviour import WrittenConditions
from ..engine.model.findings import DiagramNode, Finding, Paragraph, Severity, TimelineEntry, paragraph
from ..engine.model.home import Routine, Source
from ..engine.model.location import Location
from ..engine.model.messages import Argument, Duration, NamedTarget, Text, Timestamp, listing, text
from ..redaction.safe_values import SafeValues
from .arguments import ArgumentRenderer
from .names import trace_link
from .phrases.conditions import separately
from .phrases.values import Verbatim
from .rich_text import Passage, Span, Spans, markdown, markdown_passages, plain, plain_passages, shorten

MAX_STOPS = 40
_REPAIR_PLACES = 8
_MAX_ITEMS = 8
_MAX_STEPS = 3
_MAX_TITLE_NAME = 80
_TITLE_NAMES = 2


class RenderedLocation(NamedTuple):
    """An automation or script that takes part, and where in it."""

    name: str
    entity_id: str
    link: str | None
    blueprint: str | None
    steps: list[str]
    """The first few."""
    more_steps: int
    line: Spans
    """All of the above in one line."""


class RenderedNode(NamedTuple):
    """A hop of a route."""

    kind: str
    name: str
    entity_id: str | None
    value: str
    link: str | None


class RenderedFinding:
    """Each part is worded when first asked for, since most findings of a large home are only counted."""

    def __init__(self, finding: Finding, words: ArgumentRenderer) -> None:
        """Nothing here blocks."""
        self.finding, self.words, self.id = finding, words, finding.id

    @cached_property
    def public(self) -> RenderedFinding:
        """The same finding for the outlets that any user can read, with only what is known to be safe."""
        finding, words, reason = self.finding, self.words, self.finding.details.get("reason")
        named = (each.id for _, each in getattr(reason, "arguments", ()) if isinstance(each, NamedTarget))
        entity_ids = [*finding.extent.entities, finding.subject, *named]
        safe = SafeValues(words.names.catalog, entity_ids, finding.details.get("states", ()))
        return RenderedFinding(
            finding, ArgumentRenderer(words.names, words.redactor.for_anyone(safe), words.language)
        )

    def name(self, routine: Source) -> str:
        """Of one that takes part."""
        return self.words.redactor.name(routine.name)

    @cached_property
    def _heading(self) -> dict[str, str]:
        routines = self.finding.routines
        parts = [
            text("quoted", text=Verbatim(shorten(self.name(each), _MAX_TITLE_NAME)))
            for each in routines[:_TITLE_NAMES]
        ]
        if len(routines) > _TITLE_NAMES:
            parts.append(text("more", count=len(routines) - _TITLE_NAMES))
        prefix = f"{self.words.texts['note_prefix']} " if self.finding.severity is Severity.NOTE else ""
        return {"prefix": prefix, "names": self.words.plain(listing(parts))}

    @property
    def title(self) -> str:
        """That of its repair, without the prefix of a note."""
        return self.words.texts[f"title_{self.finding.type}"].format_map(self._heading | {"prefix": ""})

    def evidence(self) -> Spans:
        """How often it was seen, with links to the latest traces. Empty if it never was."""
        if (seen := self.finding.seen) is None:
            return []
        spans = self.words.spans(text("seen", count=seen.times, when=Timestamp(seen.last)))
        for position, (routine, run_id) in enumerate(seen.traces[:_MAX_ITEMS]):
            name = shorten(self.name(routine), _MAX_TITLE_NAME)
            lead = ", " if position else f" {self.words.plain(text('seen_traces', count=len(seen.traces)))} "
            spans += Span(lead), Span(name, trace_link(routine, run_id))
        return spans

    def moments(self) -> list[tuple[str, Spans]]:
        """Its timeline: when, and what happens then."""
        return [(self.words.plain(time), self.words.spans(says)) for time, says in self._beats()]

    def _beats(self) -> list[tuple[Text, Text]]:
        entries = self.finding.timeline.entries if self.finding.timeline else ()
        return [
            (_time(earlier, beat), beat.says)
            for earlier, beat in zip((None, *entries), entries, strict=False)
        ]

    def passages(self, *, with_timeline: bool = True) -> list[Passage]:
        """Its message, with links."""
        message = list(self.finding.message)
        if with_timeline and (entries := self._beats()):
            items = (text("beat", time=time, what=says) for time, says in entries)
            message.insert(1, paragraph(text("timeline"), items=items, ordered=True))
        try:
            return [_passage(self.words, each) for each in message]
        except Exception as error:
            failed(self.id, error)
            return [_passage(self.words, paragraph(text("untellable")))]

    @cached_property
    def message(self) -> str:
        """As plain text."""
        return plain_passages(self.passages())

    @cached_property
    def fix(self) -> str:
        """Its advice, as plain text."""
        return plain(_sentences(self.words, self.finding.advice))

    @cached_property
    def _details(self) -> dict[str, Any]:
        raw = ArgumentRenderer(self.words.names, self.words.redactor, None)
        return {key: _detail(raw, value, key) for key, value in self.finding.details.items()}

    def places(self, most: int) -> tuple[list[RenderedLocation], int]:
        """The first of the automations and scripts that take part, and how many more there are."""
        paths: dict[Source, list[Location]] = {source: [] for source in self.finding.sources}
        for location in self.finding.locations:
            paths[location.source].extend([location] if location.path else ())
        places = [
            _place(self.words, routine, self.name(routine), paths[routine]) for routine in list(paths)[:most]
        ]
        return places, len(paths) - len(places)

    def routes(self) -> list[list[RenderedNode]]:
        """For drawing."""
        return [_route(self.words, route) for route in self.finding.routes]

    @cached_property
    def placeholders(self) -> dict[str, str]:
        """Of its repair. The title is plain text, and the description Markdown."""
        places, more = self.places(_REPAIR_PLACES)
        where = [place.line for place in places] + (
            [self.words.spans(text("and_more", count=more))] if more else []
        )
        return self._heading | {
            "message": markdown_passages([Passage(self.evidence(), [], False), *self.passages()]),
            "fix": markdown([Span(self.fix)]),
            "where": "\n".join(f"- {markdown(line)}" for line in where),
        }

    def as_dict(self, *, ignored: bool = False, most: int | None = None) -> dict[str, Any]:
        """The public shape, with at most that many automations and locations."""
        finding, seen = self.finding, self.finding.seen
        return {
            "id": finding.id,
            "type": finding.type,
            "severity": finding.severity.value,
            "ignored": ignored,
            "source": "observed" if finding.observed else "configuration",
            "seen": seen and {"count": seen.times, "last": dt_util.utc_from_timestamp(seen.last).isoformat()},
            "automations": list(map(self.name, finding.routines[:most])),
            "entity_ids": [self.words.redactor.name(each.entity_id) for each in finding.routines[:most]],
            "message": self.message,
            "fix": self.fix,
            "locations": [
                {
                    routine.kind: self.name(routine),
                    "entity_id": self.words.redactor.name(routine.entity_id),
                    "path": path,
                }
                for routine, path in finding.locations[:most]
            ],
            # A copy, since the caller may change it.
            **{
                key: list(value) if isinstance(value, list) else value for key, value in self._details.items()
            },
        }


def _time(earlier: TimelineEntry | None, beat: TimelineEntry) -> Text:
    if earlier is None:
        return text("beat_start")
    if beat.seconds is None or earlier.seconds is None:
        return text("beat_later")
    if beat.seconds == earlier.seconds:
        return text("beat_at_once")
    return text("beat_after", duration=Duration(beat.seconds))


def _sentences(words: ArgumentRenderer, sentences: Iterable[Text]) -> Spans:
    said = {plain(spans): spans for spans in map(words.spans, sentences)}
    return [span for spans in said.values() for span in (Span(" "), *spans)][1:]


def _passage(words: ArgumentRenderer, paragraph: Paragraph) -> Passage:
    parts = (
        part
        for item in paragraph.items
        for part in (separately(item) if isinstance(item, WrittenConditions) else [item])
    )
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
        return raw.plain(failed("a finding's key", error))


def _place(
    words: ArgumentRenderer, routine: Source, name: str, locations: list[Location]
) -> RenderedLocation:
    steps, more = [words.plain(each) for each in locations[:_MAX_STEPS]], max(len(locations) - _MAX_STEPS, 0)
    who: Argument = NamedTarget(routine.entity_id)
    if routine.kind == "script":
        who = text("place_script", name=who)
    if blueprint := routine.blueprint if isinstance(routine, Routine) else None:
        who = text("place_blueprint", name=who, blueprint=blueprint)
    where = "; ".join([*steps, *([words.plain(text("and_more", count=more))] if more else ())])
    line = [*words.spans(who), *([Span(f": {where}")] if where else ())]
    return RenderedLocation(
        name,
        words.redactor.name(routine.entity_id),
        words.names.link(NamedTarget(routine.entity_id)),
        blueprint,
        steps,
        more,
        line,
    )


def _route(words: ArgumentRenderer, route: tuple[DiagramNode, ...]) -> list[RenderedNode]:
    hops = list(route)
    if len(hops) > MAX_STOPS:
        # Both ends stay, as that is where a cycle closes and a clash happens.
        left_out = slice(MAX_STOPS // 2, -MAX_STOPS // 2 + 1)
        hops[left_out] = [DiagramNode("gap", text("hop_gap", count=len(hops[left_out])))]
    return [
        RenderedNode(
            hop.kind,
            words.plain(hop.label),
            None if hop.entity_id and words.redactor.entity(hop.entity_id) else hop.entity_id,
            words.plain(hop.value),
            words.names.link(hop.label) if isinstance(hop.label, NamedTarget) else None,
        )
        for hop in hops
    ]

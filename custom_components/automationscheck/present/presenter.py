"""Tells a report: chooses the words and the secrets for each finding."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

from ..engine.model.arguments import Argument, Named, Text, listing, text
from ..engine.model.behaviour import Clause
from ..engine.model.findings import Finding, Hop, Paragraph, Report, Severity
from ..engine.model.home import Home, Routine, Skip
from ..engine.model.location import Location
from .names import Names
from .phrasing.condition_phrases import separately
from .phrasing.value_phrases import Verbatim
from .secrets import Labelled, Secrets, under_sensitive_keys
from .spans import Passage, Span, Spans, plain, shorten
from .told import REPAIR_PLACES, Gap, Place, Stop, Told, ToldReport
from .words import Words

MAX_PLACES = 30
MAX_STOPS = 40
_MAX_ITEMS = 8
_MAX_STEPS = 3
_MAX_TITLE_NAME = 80
_TITLE_NAMES = 2

type Origins = Callable[[Any], Labelled]
"""Gives the values of a piece of configuration that came from `!secret` or `!env_var`."""


class Presenter:
    """For one home, in one language."""

    def __init__(self, home: Home, language: str, origins: Origins = lambda _: []) -> None:
        self.language, self.names, self._origins = language, Names(home), origins
        self._labelled: dict[int, Labelled] = {}

    def words(self, routines: Iterable[Routine], called: Mapping[Routine, tuple[Routine, ...]]) -> Words:
        """For speaking of these automations and scripts."""
        involved = {each: None for routine in routines for each in (routine, *called.get(routine, ()))}
        configs = [routine.config for routine in involved]
        labelled = [*(secret for config in configs for secret in self._secrets_in(config)), *self._of_scenes]
        return Words(
            self.names, Secrets(labelled, [*configs, *(each.name for each in involved)]), self.language
        )

    def _secrets_in(self, config: Any) -> Labelled:
        if id(config) not in self._labelled:
            self._labelled[id(config)] = self._origins(config) + under_sensitive_keys(config)
        return self._labelled[id(config)]

    @cached_property
    def _of_scenes(self) -> Labelled:
        return self._origins(self.names.home.scenes)

    def report(self, report: Report) -> ToldReport:
        """This blocks."""
        unresolved = [
            self._gap(Skip(routine.name, text("unresolved", count=steps), routine.entity_id))._replace(
                steps=steps
            )
            for routine, steps in report.unresolved.items()
        ]
        return ToldReport(
            self.language,
            [self._finding(finding, report.called) for finding in report.findings],
            report.checked,
            list(map(self._gap, report.skipped)),
            report.changing_steps,
            unresolved,
        )

    def _gap(self, skip: Skip) -> Gap:
        routine = self.names.catalog.routine(skip.entity_id) if skip.entity_id else None
        secrets = self._secrets_in(routine.config if routine else skip.config or ())
        words = Words(self.names, Secrets(secrets), self.language)
        link = self.names.link(Named(skip.entity_id)) if skip.entity_id else None
        name = words.secrets.label(skip.name) or skip.name
        return Gap(name, skip.entity_id, link, words.plain(skip.reason), skip.reason.key)

    def _finding(self, finding: Finding, called: Mapping[Routine, tuple[Routine, ...]]) -> Told:
        paths: dict[Routine, list[Location]] = {routine: [] for routine in finding.routines}
        for location in finding.locations:
            paths.setdefault(location.routine, []).extend([location] if location.path else ())
        words = self.words(paths, called)
        raw = Words(self.names, words.secrets, None)
        names = {routine: words.secrets.label(routine.name) or routine.name for routine in paths}
        heading = _heading(words, finding, names)
        _ = finding.id  # Hashed and cached here, to spare the event loop.
        return Told(
            finding,
            names,
            heading,
            words.texts[f"title_{finding.type}"].format_map(heading | {"prefix": ""}),
            [_passage(words, paragraph) for paragraph in finding.message],
            _sentences(words, finding.advice),
            {key: _detail(raw, value) for key, value in finding.details.items()},
            [_place(words, routine, names[routine], paths[routine]) for routine in list(paths)[:MAX_PLACES]],
            max(len(paths) - MAX_PLACES, 0),
            words.spans(text("and_more", count=further))
            if (further := len(paths) - REPAIR_PLACES) > 0
            else [],
            [_route(words, route) for route in finding.routes],
        )


def _heading(words: Words, finding: Finding, names: dict[Routine, str]) -> dict[str, str]:
    shown = [shorten(names[routine], _MAX_TITLE_NAME) for routine in finding.routines[:_TITLE_NAMES]]
    parts = [text("quoted", text=Verbatim(name)) for name in shown]
    if len(finding.routines) > _TITLE_NAMES:
        parts.append(text("more", count=len(finding.routines) - _TITLE_NAMES))
    prefix = f"{words.texts['note_prefix']} " if finding.severity is Severity.NOTE else ""
    return {"prefix": prefix, "names": words.plain(listing(parts))}


def _sentences(words: Words, sentences: Iterable[Text]) -> Spans:
    said = {plain(spans): spans for spans in map(words.spans, sentences)}
    return [span for spans in said.values() for span in (Span(" "), *spans)][1:]


def _passage(words: Words, paragraph: Paragraph) -> Passage:
    parts = (
        part
        for item in paragraph.items
        for part in (separately(item) if isinstance(item, Clause) else [item])
    )
    items = [spans for spans in map(words.spans, parts) if spans]
    if not paragraph.ordered:
        items = list({plain(spans): spans for spans in items}.values())
    if len(items) > _MAX_ITEMS + 1:
        items[_MAX_ITEMS:] = [words.spans(text("and_more", count=len(items) - _MAX_ITEMS))]
    return Passage(_sentences(words, paragraph.sentences), items, paragraph.ordered)


def _detail(raw: Words, value: Argument) -> Any:
    if isinstance(value, list):
        return [_detail(raw, item) for item in value]
    if isinstance(value, str):
        return raw.secrets.text(str(value))
    return None if value is None else raw.plain(value)


def _place(words: Words, routine: Routine, name: str, locations: list[Location]) -> Place:
    steps, more = [words.plain(each) for each in locations[:_MAX_STEPS]], max(len(locations) - _MAX_STEPS, 0)
    who: Argument = Named(routine.entity_id)
    if routine.is_script:
        who = text("place_script", name=who)
    if routine.blueprint:
        who = text("place_blueprint", name=who, blueprint=routine.blueprint)
    where = "; ".join([*steps, *([words.plain(text("and_more", count=more))] if more else ())])
    line = [*words.spans(who), *([Span(f": {where}")] if where else ())]
    return Place(
        name,
        routine.entity_id,
        words.names.link(Named(routine.entity_id)),
        routine.blueprint,
        steps,
        more,
        line,
    )


def _route(words: Words, route: tuple[Hop, ...]) -> list[Stop]:
    hops = list(route)
    if len(hops) > MAX_STOPS:
        # Both ends stay, as that is where a cycle closes and a clash happens.
        left_out = slice(MAX_STOPS // 2, -MAX_STOPS // 2 + 1)
        hops[left_out] = [Hop("gap", text("hop_gap", count=len(hops[left_out])))]
    return [
        Stop(
            hop.kind,
            words.plain(hop.label),
            None if words.secrets.label(hop.entity_id) else hop.entity_id,
            words.plain(hop.value),
            words.names.link(hop.label) if isinstance(hop.label, Named) else None,
        )
        for hop in hops
    ]

"""Tells a report: chooses the words and the secrets for each finding."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from ..engine.model.arguments import Named, text
from ..engine.model.findings import Finding, Report
from ..engine.model.home import Home, Routine, Skip
from .catalogue import ENGLISH, catalogue
from .names import Names
from .secrets import HIDDEN, Labelled, Secrets, parts_of_templates, under_sensitive_keys
from .told import Told
from .told_report import Gap, ToldReport, Voice
from .words import Words

type Origins = Callable[[Any], Labelled]
"""Gives the values of a piece of configuration that came from `!secret` or `!env_var`."""
type Known = WeakKeyDictionary[Routine, Labelled]
"""The secrets of each routine. What was one at first sight stays one, whatever happens to the files."""


class Presenter:
    """For one home, in one language. Its methods block, but what they return does not."""

    def __init__(
        self, home: Home, language: str, origins: Origins = lambda _: [], known: Known | None = None
    ) -> None:
        # Findings hold on to their names, so these get no more of the home than they need.
        self.names = Names(replace(home, targets={}, secondary={}, listed={}, parsed={}, scenes={}))
        self._language, self._origins, self._scenes = language, origins, home.scenes
        catalogue(ENGLISH)  # Read here, since the public keys first need it on the event loop.
        self._known: Known = WeakKeyDictionary() if known is None else known

    def words(
        self,
        routines: Iterable[Routine],
        called: Mapping[Routine, tuple[Routine, ...]],
        finding: Finding | None = None,
    ) -> Words:
        """For speaking of these automations and scripts, or of a finding in them."""
        involved = {each: None for routine in routines for each in (routine, *called.get(routine, ()))}
        labelled = [
            *(secret for routine in involved for secret in self._secrets_of(routine)),
            *self._of_scenes,
        ]
        if not labelled:
            return Words(self.names, _NO_SECRETS, self._language)
        written = [part for routine in involved for part in (routine.config, routine.name)]
        if finding and "suggestion" in finding.details:
            # Such a finding quotes pieces of templates, and what is nearly a secret gives it away.
            labelled += parts_of_templates(labelled)
            secrets, subject = Secrets(labelled, written, self.names.exists), finding.subject
            if (near := finding.details["suggestion"]) and secrets.text(subject) != subject:
                labelled.append((near, HIDDEN))
        return Words(self.names, Secrets(labelled, written, self.names.exists), self._language)

    def _secrets_of(self, routine: Routine) -> Labelled:
        if routine not in self._known:
            self._known[routine] = self._secrets_in(routine.config)
        return self._known[routine]

    def _secrets_in(self, config: Any) -> Labelled:
        return self._origins(config) + under_sensitive_keys(config)

    @cached_property
    def _of_scenes(self) -> Labelled:
        return self._origins(self._scenes)

    def report(self, report: Report, earlier: ToldReport | None = None) -> ToldReport:
        """The report in words. What an earlier one has worded is used again, unless a name has changed."""
        voice, kept = Voice(self._language, self._of_scenes, self.names), {}
        if earlier and earlier.voice.is_like(voice):
            kept, voice = {told.finding: told for told in earlier.findings}, earlier.voice
        unresolved = [
            self._gap(Skip(routine.name, text("unresolved", count=steps), routine.entity_id))._replace(
                steps=steps
            )
            for routine, steps in report.unresolved.items()
        ]
        if any(finding not in kept for finding in report.findings):
            self.names.prepare(voice.names)
        return ToldReport(
            self._language,
            [
                kept.get(each) or Told(each, self.words(_routines(each), report.called, each))
                for each in report.findings
            ],
            report.checked,
            list(map(self._gap, report.skipped)),
            list(map(self._gap, report.partly_checked)),
            report.changing_steps,
            unresolved,
            voice,
        )

    def _gap(self, skip: Skip) -> Gap:
        routine = self.names.catalog.routine(skip.entity_id) if skip.entity_id else None
        secrets = self._secrets_of(routine) if routine else self._secrets_in(skip.config)
        words = Words(self.names, Secrets(secrets), self._language)
        link = self.names.link(Named(skip.entity_id)) if skip.entity_id else None
        name = words.secrets.label(skip.name) or skip.name
        return Gap(name, skip.entity_id, link, words.plain(skip.reason), skip.reason.key)


_NO_SECRETS = Secrets()


def _routines(finding: Finding) -> Iterable[Routine]:
    return dict.fromkeys((*finding.routines, *(location.routine for location in finding.locations)))

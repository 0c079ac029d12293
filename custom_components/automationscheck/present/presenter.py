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
from .codes import codes_in, parts_of_templates
from .names import Names
from .phrasing.value_phrases import holds_a_code
from .secrets import HIDDEN, NO_SECRETS, Labelled, Secrets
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
        *,
        of_runs: bool = False,
    ) -> Words:
        """For speaking of these automations and scripts, of their runs, or of a finding in them."""
        # A run may have been handed a secret by any other, as a variable or in an event.
        handed = self._of_the_home if of_runs or (finding and finding.observed) else NO_SECRETS
        return Words(self.names, self._secrets_for(routines, called, finding), self._language, handed)

    def _secrets_for(
        self,
        routines: Iterable[Routine],
        called: Mapping[Routine, tuple[Routine, ...]],
        finding: Finding | None,
    ) -> Secrets:
        involved = {each: None for routine in routines for each in (routine, *called.get(routine, ()))}
        labelled = [
            *(secret for routine in involved for secret in self._secrets_of(routine)),
            *self._of_scenes,
        ]
        if not labelled:
            return NO_SECRETS
        written = [part for routine in involved for part in (routine.config, routine.name)]
        if finding and "suggestion" in finding.details:
            # Such a finding quotes pieces of templates, and what is nearly a secret gives it away.
            labelled += parts_of_templates(labelled)
            secrets, subject = Secrets(labelled, written, self.names.exists), finding.subject
            if (near := finding.details["suggestion"]) and secrets.text(subject) != subject:
                labelled.append((near, HIDDEN))
        return Secrets(labelled, written, self.names.exists)

    def _secrets_of(self, routine: Routine) -> Labelled:
        if routine not in self._known:
            given = self._codes_in(dict(routine.inputs.given)) if routine.inputs else []
            self._known[routine] = self._secrets_in(routine.config) + given
        return self._known[routine]

    def _secrets_in(self, config: Any) -> Labelled:
        return self._origins(config) + self._codes_in(config)

    def _codes_in(self, config: Any) -> Labelled:
        """The id of the helper that holds a code is none itself."""
        return [each for each in codes_in(config, self._holders) if not self.names.exists(each[0])]

    @cached_property
    def _holders(self) -> set[str]:
        """The entities that hold a code, though their ids do not say so."""
        home = self.names.home
        texts = (each for each in home.entities if each.startswith(("input_text.", "text.")))
        return {each for each in texts if holds_a_code(home, each)}

    @cached_property
    def _of_the_home(self) -> Secrets:
        home = self.names.home
        return Secrets(
            [each for routine in (*home.automations, *home.scripts) for each in self._secrets_of(routine)]
        )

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


def _routines(finding: Finding) -> Iterable[Routine]:
    return dict.fromkeys((*finding.routines, *(location.routine for location in finding.locations)))

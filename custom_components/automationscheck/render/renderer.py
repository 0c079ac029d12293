"""Puts a report into words, with the right redactor for each finding."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ..engine.model.findings import Finding, Report
from ..engine.model.home import Home, Routine, Skipped
from ..engine.model.messages import NamedTarget, text
from ..redaction.home_secrets import FindOrigins, HomeSecrets, SecretCache
from .arguments import ArgumentRenderer
from .finding import RenderedFinding
from .names import DisplayNames
from .report import RenderedReport, RenderedSkip, RenderSettings
from .translations import ENGLISH, catalogue


class Renderer:
    """For one home, in one language. Its methods block, but what they return does not."""

    def __init__(
        self, home: Home, language: str, origins: FindOrigins = lambda _: [], cache: SecretCache | None = None
    ) -> None:
        # Findings hold on to their names, so these get no more of the home than they need.
        self.names = DisplayNames(replace(home, targets={}, secondary={}, listed={}, parsed={}, scenes={}))
        self._language, self._secrets = language, HomeSecrets(self.names.home, home.scenes, origins, cache)
        catalogue(ENGLISH)  # Read here, since the public keys first need it on the event loop.

    def words(
        self,
        routines: Iterable[Routine],
        called: Mapping[Routine, tuple[Routine, ...]],
        finding: Finding | None = None,
        *,
        of_runs: bool = False,
    ) -> ArgumentRenderer:
        """For speaking of these automations and scripts, of their runs, or of a finding in them."""
        involved = {each: None for routine in routines for each in (routine, *called.get(routine, ()))}
        return ArgumentRenderer(
            self.names, self._secrets.redactor(involved, finding, of_runs=of_runs), self._language
        )

    def report(self, report: Report, earlier: RenderedReport | None = None) -> RenderedReport:
        """The report in words. What an earlier one has worded is used again, unless a name has changed."""
        voice, kept = RenderSettings(self._language, self._secrets.of_scenes, self.names), {}
        if earlier and earlier.voice.is_like(voice):
            kept, voice = {told.finding: told for told in earlier.findings}, earlier.voice
        unresolved = [
            self._gap(Skipped(routine.name, text("unresolved", count=steps), routine.entity_id))._replace(
                steps=steps
            )
            for routine, steps in report.unresolved.items()
        ]
        if any(finding not in kept for finding in report.findings):
            self.names.prepare(voice.names)
        return RenderedReport(
            self._language,
            [
                kept.get(each) or RenderedFinding(each, self.words(_routines(each), report.called, each))
                for each in report.findings
            ],
            report.checked,
            list(map(self._gap, report.skipped)),
            list(map(self._gap, report.partly_checked)),
            report.changing_steps,
            unresolved,
            voice,
            report.fixable,
        )

    def _gap(self, skip: Skipped) -> RenderedSkip:
        routine = self.names.catalog.routine(skip.entity_id) if skip.entity_id else None
        redactor = (
            self._secrets.redactor([routine])
            if routine
            else self._secrets.redactor_for_config(skip.config, skip.name, skip.entity_id)
        )
        link = self.names.link(NamedTarget(skip.entity_id)) if skip.entity_id else None
        reason = ArgumentRenderer(self.names, redactor, self._language).plain(skip.reason)
        entity_id = skip.entity_id and redactor.name(skip.entity_id)
        return RenderedSkip(redactor.name(skip.name), entity_id, link, reason, skip.reason.key)


def _routines(finding: Finding) -> Iterable[Routine]:
    return [each for each in finding.sources if isinstance(each, Routine)]

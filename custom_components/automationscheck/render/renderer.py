"""Renders a report, with the right redactor for each finding."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..engine.model.findings import Finding, Report
from ..engine.model.home import Home, Routine, Skipped, Source
from ..engine.model.messages import NamedTarget, text
from ..redaction.home_secrets import FindOrigins, HomeSecrets, SecretCache
from .finding import RenderedFinding
from .message_arguments import ArgumentRenderer
from .names import DisplayNames
from .report import RenderedReport, RenderedSkip, RenderSettings
from .translations import ENGLISH, load_translations


class Renderer:
    """Renders reports for one home in one language. Its methods block, but what they return does not."""

    def __init__(
        self, home: Home, language: str, origins: FindOrigins = lambda _: [], cache: SecretCache | None = None
    ) -> None:
        # Findings hold on to their names, so these get no more of the home than they need.
        self.names = DisplayNames(
            replace(home, targets={}, secondary={}, listed={}, parsed={}, scenes={}, sources=())
        )
        self._language, self._secrets = language, HomeSecrets(self.names.home, home.scenes, origins, cache)
        self._scenes = home.scenes
        self._earlier_skips: dict[tuple[str, str | None], RenderedSkip] = {}
        load_translations(ENGLISH)  # Load it now, since the JSON keys first need it on the event loop.

    def words(
        self,
        routines: Iterable[Source],
        called: Mapping[Any, tuple[Routine, ...]],
        finding: Finding | None = None,
        *,
        of_runs: bool = False,
    ) -> ArgumentRenderer:
        """Return an argument renderer that hides the secrets of these routines and of those they call."""
        involved = {each: None for routine in routines for each in (routine, *called.get(routine, ()))}
        redactor = self._secrets.redactor(involved, finding, of_runs=of_runs)
        return ArgumentRenderer(self.names, redactor, self._language)

    def report(self, report: Report, earlier: RenderedReport | None = None) -> RenderedReport:
        """Render a report. The findings of an `earlier` one are reused, unless a name has changed."""
        if earlier and earlier.settings.scenes is self._scenes:
            self._secrets.of_scenes = earlier.settings.scene_secrets
        scene_secrets, revision, kept = self._secrets.of_scenes, self._secrets.revision, {}
        settings = RenderSettings(self._language, self._scenes, scene_secrets, revision, self.names)
        if earlier and earlier.settings.is_like(settings):
            kept = {rendered.finding: rendered for rendered in earlier.findings}
            self.names.prepare(earlier.settings.names)
            self._earlier_skips = {(each.skip.name, each.skip.entity_id): each for each in earlier.skipped}
        unresolved = [
            self._skip(Skipped(routine.name, text("unresolved", count=steps), routine.entity_id), steps)
            for routine, steps in report.unresolved.items()
        ]
        if any(finding not in kept for finding in report.findings):
            self.names.prepare(settings.names)
        return RenderedReport(
            self._language,
            [kept.get(each) or self._finding(each, report) for each in report.findings],
            report.checked,
            list(map(self._skip, report.skipped)),
            list(map(self._skip, report.partly_checked)),
            report.changing_steps,
            unresolved,
            settings,
            report.fixable,
        )

    def _finding(self, finding: Finding, report: Report) -> RenderedFinding:
        return RenderedFinding(finding, self.words(finding.sources, report.called, finding))

    def _skip(self, skip: Skipped, steps: int = 0) -> RenderedSkip:
        routine = self.names.catalog.routine(skip.entity_id) if skip.entity_id else None
        if routine:
            redactor = self._secrets.redactor([routine])
        elif (known := self._earlier_skips.get((skip.name, skip.entity_id))) and known.skip == skip:
            return known
        else:
            redactor = self._secrets.redactor_for_config(skip.config, skip.name, skip.entity_id)
        link = self.names.link(NamedTarget(skip.entity_id)) if skip.entity_id else None
        reason = ArgumentRenderer(self.names, redactor, self._language).plain(skip.reason)
        entity_id = skip.entity_id and redactor.name(skip.entity_id)
        return RenderedSkip(redactor.name(skip.name), entity_id, link, reason, skip, steps)

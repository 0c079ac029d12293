"""Gives the worker's jobs access to the engine. Every method blocks, and caches last from job to job."""

from functools import partial

from homeassistant.core_config import Config

from ..engine.analysis.connections import Connections
from ..engine.budget import Budget
from ..engine.checker import Checker
from ..engine.fixer import Fixer
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..engine.observations.merging import with_observations
from ..engine.observations.model import Observation
from ..engine.references.index import ReferenceIndex
from ..engine.references.unused import not_needed
from ..redaction.home_secrets import SecretCache
from ..redaction.secret_tags import Origins
from ..render.explanation import RenderedExplanation
from ..render.finding import RenderedFinding
from ..render.home_map import HomeMap
from ..render.renderer import Renderer
from ..render.report import RenderedReport


class EngineSession:
    """Checks, explains and renders for the worker's jobs, and keeps the engine's caches between them."""

    def __init__(self, config: Config) -> None:
        self.budget = Budget()
        """The budget of the running job, through which the job can be stopped."""
        self._config = config
        self._checker = Checker()
        self._origins = Origins(config.config_dir)
        self._secrets = SecretCache()

    def check(self, home: Home, include_disabled: bool) -> Report:
        """Run all checks on a home, and return the findings before they are rendered."""
        return self._checker.check(home, self.budget, include_disabled=include_disabled)

    def intern(self, home: Home) -> Home:
        """Return the home with each unchanged routine as the object that earlier jobs have read."""
        return self._checker.intern(home)

    def unused(self, home: Home) -> list[str]:
        """Return the entities that count as unused unless they were used lately."""
        return self._checker.study(
            home, partial(not_needed, ReferenceIndex(self.intern(home))), self.budget, include_disabled=True
        )

    def with_new_sources(self, report: Report, home: Home) -> Report:
        """Return a report that is brought up to date with the home's dashboards."""
        return self._checker.with_new_sources(report, home)

    def render_report(
        self, home: Home, report: Report, earlier: RenderedReport | None = None
    ) -> RenderedReport:
        """Render a report in Home Assistant's language, reusing what it can of an `earlier` rendering."""
        return self.renderer(home).report(report, earlier)

    def with_observations(
        self, home: Home, report: Report, observations: list[Observation], earlier: RenderedReport | None
    ) -> tuple[Report, RenderedReport]:
        """Add the observations of real runs to a report. Return the new report and its rendering."""
        report = with_observations(report, observations)
        return report, self.render_report(home, report, earlier)

    def explain(self, home: Home, name: str) -> RenderedExplanation:
        """Return all that uses an entity or a device. The result's methods block."""
        return RenderedExplanation(self.renderer(home), name, self._checker.explain(home, name, self.budget))

    def home_map(self, home: Home, report: Report, findings: list[RenderedFinding]) -> HomeMap:
        """Return a `HomeMap`, which draws who starts whom in a checked home."""
        renderer = self.renderer(home)
        return HomeMap(Connections(report.behaviours, renderer.names.catalog), renderer, findings)

    def fixer(self, home: Home, include_disabled: bool) -> Fixer:
        """Return a `Fixer`, which proposes and verifies fixes for the home's findings."""
        return Fixer(self._checker, home, self.budget, include_disabled=include_disabled)

    def renderer(self, home: Home) -> Renderer:
        """Return a `Renderer` for the home, in Home Assistant's language and with secrets redacted."""
        if self._origins.refresh():
            self._secrets.revision += 1
        return Renderer(self._checker.intern(home), self._config.language, self._origins, self._secrets)

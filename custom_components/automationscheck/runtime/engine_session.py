"""What a job of the worker works with. All of it blocks, and is kept from job to job."""

from weakref import WeakKeyDictionary

from homeassistant.core_config import Config

from ..engine.budget import Budget
from ..engine.checker import Checker
from ..engine.fixer import Fixer
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..engine.observations.merging import with_observations
from ..engine.observations.model import Observation
from ..redaction.home_secrets import SecretCache
from ..redaction.origins import Origins
from ..render.explanation import RenderedExplanation
from ..render.renderer import Renderer
from ..render.report import RenderedReport


class EngineSession:
    """The engine with its readings, and the secrets seen so far."""

    def __init__(self, config: Config) -> None:
        self.budget = Budget()
        """The running job's."""
        self._config = config
        self._checker = Checker()
        self._secrets: SecretCache = WeakKeyDictionary()

    def check(self, home: Home, include_disabled: bool) -> Report:
        """The findings, as data."""
        return self._checker.check(home, self.budget, include_disabled=include_disabled)

    def tell(self, home: Home, report: Report, earlier: RenderedReport | None = None) -> RenderedReport:
        """In Home Assistant's language."""
        return self.renderer(home).report(report, earlier)

    def with_observations(
        self, home: Home, report: Report, observations: list[Observation], earlier: RenderedReport | None
    ) -> tuple[Report, RenderedReport]:
        """Add what runs have shown to a report, and put the result into words."""
        report = with_observations(report, observations)
        return report, self.tell(home, report, earlier)

    def explain(self, home: Home, entity_id: str) -> RenderedExplanation:
        """Whatever uses an entity. Its methods block too."""
        found = self._checker.explain(home, entity_id, self.budget)
        return RenderedExplanation(self.renderer(home), entity_id, found)

    def fixer(self, home: Home, include_disabled: bool) -> Fixer:
        """For working fixes out."""
        return Fixer(self._checker, home, self.budget, include_disabled=include_disabled)

    def renderer(self, home: Home) -> Renderer:
        """For wording anything about the home."""
        origins = Origins(self._config.config_dir)
        return Renderer(self._checker.intern(home), self._config.language, origins, self._secrets)

"""What a job of the worker works with. All of it blocks, and is kept from job to job."""

from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from homeassistant.core_config import Config

from ..engine.budget import Budget
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..engine.runner import Checker
from ..present.explained import Explained
from ..present.presenter import Presenter
from ..present.told_report import ToldReport
from ..redaction.home_secrets import SecretCache
from ..redaction.origins import Origins

if TYPE_CHECKING:
    from ..engine.fixes.proposing import Mender


class Workbench:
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

    def tell(self, home: Home, report: Report, earlier: ToldReport | None = None) -> ToldReport:
        """In Home Assistant's language."""
        return self.presenter(home).report(report, earlier)

    def explain(self, home: Home, entity_id: str) -> Explained:
        """Whatever uses an entity. Its methods block too."""
        found = self._checker.explain(home, entity_id, self.budget)
        return Explained(self.presenter(home), entity_id, found)

    def mender(self, home: Home, include_disabled: bool) -> Mender:
        """For working fixes out. Its code is loaded on first use."""
        from ..engine.fixes.proposing import Mender

        return Mender(self._checker, home, self.budget, include_disabled=include_disabled)

    def presenter(self, home: Home) -> Presenter:
        """For wording anything about the home."""
        origins = Origins(self._config.config_dir)
        return Presenter(self._checker.recognised(home), self._config.language, origins, self._secrets)

"""Creates, updates and deletes issues in Repairs to match the findings."""

from collections.abc import Callable, Sequence

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from ..const import DOMAIN
from ..load.yield_to_event_loop import paced
from ..render.finding import RenderedFinding

MAX_REPAIRS = 50
"""The most repairs for findings that are not ignored. As many again are kept for ignored ones."""
EXCESS = "more_findings"
SET_ASIDE = "ignored_set_aside"


@callback
def async_issues(hass: HomeAssistant) -> list[ir.IssueEntry]:
    """Return the repairs of our findings, including those restored from before a restart."""
    issues = ir.async_get(hass).issues.items()
    return [issue for (domain, issue_id), issue in issues if domain == DOMAIN and is_finding(issue_id)]


def is_finding(issue_id: str) -> bool:
    """Whether a repair is for a finding, and not about the integration itself."""
    return issue_id not in (EXCESS, SET_ASIDE)


@callback
def async_report_unreadable_store(hass: HomeAssistant, file: str) -> None:
    """Raise a repair that says that the store of ignored findings was unreadable and was renamed."""
    _async_raise(hass, SET_ASIDE, SET_ASIDE, False, {"file": file})


async def async_withdraw(hass: HomeAssistant) -> None:
    """Delete all our repairs."""
    await async_reconcile(hass, (), lambda _: False)
    ir.async_delete_issue(hass, DOMAIN, SET_ASIDE)


async def async_reconcile(
    hass: HomeAssistant, findings: Sequence[RenderedFinding], is_ignored: Callable[[str], bool]
) -> None:
    """Make Repairs match the findings. Only stale repairs are deleted, so that none flickers."""
    shown: list[RenderedFinding] = []
    hidden: list[RenderedFinding] = []
    async for finding in paced(findings):
        (hidden if is_ignored(finding.id) else shown).append(finding)
    wanted = set()
    async for finding in paced(shown[:MAX_REPAIRS] + hidden[:MAX_REPAIRS]):
        wanted.add(finding.id)
        ignore = is_ignored(finding.id)
        if ir.async_get(hass).async_get_issue(DOMAIN, finding.id):
            # First, or the update below would be heard as the user's change of mind.
            ir.async_ignore_issue(hass, DOMAIN, finding.id, ignore)
        is_error = finding.finding.severity == "error"
        _async_raise(hass, finding.id, finding.finding.type, is_error, finding.public.placeholders)
        ir.async_ignore_issue(hass, DOMAIN, finding.id, ignore)
    if excess := shown[MAX_REPAIRS:]:
        counts = {"count": f"{len(excess):,}", "limit": str(MAX_REPAIRS)}
        _async_raise(hass, EXCESS, EXCESS, excess[0].finding.severity == "error", counts)
    else:
        ir.async_delete_issue(hass, DOMAIN, EXCESS)
    async for issue in paced(async_issues(hass)):
        if issue.issue_id not in wanted:
            ir.async_delete_issue(hass, DOMAIN, issue.issue_id)


@callback
def _async_raise(hass: HomeAssistant, issue_id: str, key: str, error: bool, values: dict[str, str]) -> None:
    ir.async_create_issue(
        hass,
        DOMAIN,
        issue_id,
        # Every finding has a dialog, in which an administrator sees what its public text leaves out.
        is_fixable=is_finding(issue_id),
        severity=ir.IssueSeverity.ERROR if error else ir.IssueSeverity.WARNING,
        translation_key=key,
        translation_placeholders=values,
    )

"""Keeps Repairs in step with the findings."""

from collections.abc import Callable, Sequence

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir

from ..const import DOMAIN
from ..load.pacing import paced
from ..render.finding import RenderedFinding

MAX_REPAIRS = 50
"""Of findings that are not ignored; as many ignored ones stay in Repairs' own list of those."""
EXCESS = "more_findings"
SET_ASIDE = "ignored_set_aside"


@callback
def async_issues(hass: HomeAssistant) -> list[ir.IssueEntry]:
    """The repairs of our findings, also those that are known only from before a restart."""
    issues = ir.async_get(hass).issues.items()
    return [issue for (domain, issue_id), issue in issues if domain == DOMAIN and is_finding(issue_id)]


def is_finding(issue_id: str) -> bool:
    """Otherwise the repair is about the integration itself."""
    return issue_id not in (EXCESS, SET_ASIDE)


@callback
def async_report_set_aside(hass: HomeAssistant, file: str) -> None:
    """Say that the store of ignored findings could not be read."""
    _async_raise(hass, SET_ASIDE, SET_ASIDE, False, {"file": file})


async def async_withdraw(hass: HomeAssistant) -> None:
    """Delete all our repairs."""
    await async_reconcile(hass, (), lambda _: False)
    ir.async_delete_issue(hass, DOMAIN, SET_ASIDE)


async def async_reconcile(
    hass: HomeAssistant, findings: Sequence[RenderedFinding], is_ignored: Callable[[str], bool]
) -> None:
    """Update repairs in place and delete only stale ones, so that none flickers."""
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
        _async_raise(hass, finding.id, finding.finding.type, _is_error(finding), finding.public.placeholders)
        ir.async_ignore_issue(hass, DOMAIN, finding.id, ignore)
    if excess := shown[MAX_REPAIRS:]:
        counts = {"count": f"{len(excess):,}", "limit": str(MAX_REPAIRS)}
        _async_raise(hass, EXCESS, EXCESS, _is_error(excess[0]), counts)
    else:
        ir.async_delete_issue(hass, DOMAIN, EXCESS)
    async for issue in paced(async_issues(hass)):
        if issue.issue_id not in wanted:
            ir.async_delete_issue(hass, DOMAIN, issue.issue_id)


def _is_error(told: RenderedFinding) -> bool:
    return told.finding.severity == "error"


@callback
def _async_raise(hass: HomeAssistant, issue_id: str, key: str, error: bool, words: dict[str, str]) -> None:
    ir.async_create_issue(
        hass,
        DOMAIN,
        issue_id,
        # Every finding has a dialog, in which an administrator sees what its public words leave out.
        is_fixable=is_finding(issue_id),
        severity=ir.IssueSeverity.ERROR if error else ir.IssueSeverity.WARNING,
        translation_key=key,
        translation_placeholders=words,
    )

"""Works out which findings a draft would add if it were saved."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util, ensure_unique_string, slugify

from ..client import ids
from ..client.draft import Draft
from ..coordinator import Coordinator
from ..engine.model.findings import Severity
from ..engine.model.home import Home, Routine
from ..engine.observations.confirmation import routine_keys
from ..engine.suppression import new_findings
from ..load.blueprint_inputs import async_draft_inputs
from ..load.live.draft_validation import async_validate
from ..render.finding import RenderedFinding
from ..render.report import RenderedReport

if TYPE_CHECKING:
    from ..runtime.engine_session import EngineSession


class Preview(NamedTuple):
    """The findings that a draft adds."""

    response: dict[str, Any]
    """The new findings, in the response format of the `run` action."""
    errors: list[RenderedFinding]
    """The new errors that are not ignored, which block saving the draft."""
    entity_id: str
    findings: list[RenderedFinding]
    """All the draft's findings, including notes, ignored ones and those of the automation it replaces."""
    whole: dict[str, Any]
    """All of `findings`, in the response format of the `run` action."""


async def async_preview(coordinator: Coordinator, draft: Draft, config_id: str) -> Preview:
    """Check the home with the draft saved under this id. Nothing is changed."""
    hass = coordinator.hass
    # First, because validation registers the draft's trigger types for the snapshot.
    routine = await async_routine(hass, draft, config_id)
    home = await coordinator.snapshots.async_home()
    include_disabled, show_notes = coordinator.include_disabled, coordinator.publisher.show_notes

    def compare(session: EngineSession) -> tuple[RenderedReport, RenderedReport]:
        before, with_draft = session.check(home, include_disabled), _with_draft(home, routine)
        after = session.check(with_draft, include_disabled)
        new = set(new_findings(before, after))
        own = tuple(each for each in after.findings if each in new or routine.key in routine_keys(each))
        whole = session.render_report(with_draft, replace(after, findings=own))
        return replace(whole, findings=[each for each in whole.findings if each.finding in new]), whole

    only_new, whole = await coordinator.worker.async_run(compare)
    ignored = {each.id for each in whole.findings if coordinator.publisher.ignored.covers(each.finding)}
    to_dict = partial(
        RenderedReport.as_dict, checked_at=dt_util.utcnow(), show_notes=show_notes, ignored=ignored
    )
    errors = [
        each
        for each in only_new.findings
        if each.finding.severity is Severity.ERROR and each.id not in ignored
    ]
    response, complete = await coordinator.worker.async_run(lambda _: (to_dict(only_new), to_dict(whole)))
    return Preview(response, errors, routine.entity_id, whole.findings, complete)


async def async_routine(hass: HomeAssistant, draft: Draft, config_id: str) -> Routine:
    """Validate a draft, and return it as the automation that it would be under this id."""
    valid = await async_validate(hass, {"id": config_id, **ids.without_id(draft)})
    assert valid.raw_config is not None
    name = valid.get("alias") or "New automation"
    registry = er.async_get(hass)
    entity_id = registry.async_get_entity_id("automation", "automation", config_id) or ensure_unique_string(
        ids.PREFIX + slugify(name), {*hass.states.async_entity_ids("automation"), *registry.entities}
    )
    blueprint = draft["use_blueprint"]["path"] if "use_blueprint" in draft else None
    inputs = await async_draft_inputs(hass, valid)
    return Routine(entity_id, name, config_id, valid.raw_config, blueprint=blueprint, inputs=inputs)


def _with_draft(home: Home, draft: Routine) -> Home:
    return replace(
        home,
        automations=(*(routine for routine in home.automations if routine.key != draft.key), draft),
        skipped=tuple(skip for skip in home.skipped if skip.entity_id != draft.entity_id),
    )

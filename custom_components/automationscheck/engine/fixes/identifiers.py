"""Two triggers, or two automations, with one id."""

from collections.abc import Iterator

from homeassistant.util import ensure_unique_string, slugify

from ..edits.operations import Proposal, Put
from ..model.arguments import quoted, text
from .case import Case, keys_of


def name_trigger(case: Case) -> Iterator[Proposal]:
    """The tests of the shared id then mean the trigger that was given it."""
    (behaviour,), unnamed = case.behaviours, case.finding.locations[1]
    new = ensure_unique_string("other", [each.id for each in behaviour.triggers])
    title = text("fix_trigger_id", place=unnamed, id=quoted(new))
    yield Proposal(title, {behaviour.routine: [Put((*keys_of(unnamed), "id"), new)]}, certain=True)


def name_automation(case: Case) -> Iterator[Proposal]:
    """Exact copies come from a file that is included twice, and another id would only run them twice."""
    routine, dropped = case.finding.routines[0], case.graph.catalog.inventory.dropped
    skip = next(each for each in dropped if each.dropped is routine)
    kept = case.graph.routine(skip.kept or "")
    if kept is None or kept.config == routine.config or routine.is_script:
        return
    taken = [each.config_id or "" for each in case.home.automations]
    new = ensure_unique_string(slugify(routine.name), taken)
    title = text("fix_automation_id", name=quoted(routine.name), id=quoted(new))
    yield Proposal(title, {routine: [Put(("id",), new)]}, (text("fix_starts_running"),))

"""Reports an automation or script that Home Assistant does not load, so that it never runs."""

from collections.abc import Iterator

from homeassistant.util import ensure_unique_string, slugify

from ...analysis.diagrams import route_to
from ...analysis.graph import Graph
from ...edits.fix_context import FixContext
from ...edits.operations import Proposal, Put
from ...model.findings import Finding, Severity, paragraph
from ...model.home import Skipped
from ...model.location import Location
from ...model.messages import NamedTarget, listing, quoted, text
from ..check import Check


def _findings(graph: Graph) -> Iterator[Finding]:
    """Yield a finding for each dropped routine, and one for all the copies from a file included twice."""
    copies: list[Skipped] = []
    for skip in graph.catalog.inventory.dropped:
        kept = graph.routine(skip.kept) if skip.kept else None
        if kept and skip.dropped and kept.config == skip.dropped.config:
            copies.append(skip)
        else:
            yield _finding(skip)
    if copies:
        yield _finding(*copies, copied=True)


def _finding(*skips: Skipped, copied: bool = False) -> Finding:
    routines, first = tuple(skip.dropped for skip in skips if skip.dropped), skips[0]
    names = listing(quoted(skip.name) for skip in skips)
    lead, advice = text("not_loaded_lead", routine=names, reason=first.reason), text("not_loaded_advice")
    if copied:
        lead, advice = text("not_loaded_copies", routines=names), text("not_loaded_advice_twice")
    elif first.lost == "part":
        lead, advice = (
            text("not_loaded_part", file=names, reason=first.reason),
            text("not_loaded_advice_part"),
        )
    elif first.lost == "all":
        lead = text("not_loaded_at_all", reason=first.reason)
    elif first.kept:
        lead = text("not_loaded_id", routine=names, kept=quoted(NamedTarget(first.kept)))
        advice = text("not_loaded_advice_id")
    return Finding(
        "not_loaded",
        # The automations still run then.
        Severity.WARNING if copied or first.lost == "part" else Severity.ERROR,
        routines,
        (paragraph(lead),),
        (advice,),
        tuple(Location(routine, "") for routine in routines),
        details={"automation": first.name, "reason": first.reason},
        routes=route_to(routines[0], text("hop_not_loaded")),
    )


def propose_new_id(context: FixContext) -> Iterator[Proposal]:
    """Propose a new id for an automation with a duplicate one, unless it is a copy that would run twice."""
    routine, dropped = context.finding.routines[0], context.graph.catalog.inventory.dropped
    skip = next(each for each in dropped if each.dropped is routine)
    kept = context.graph.routine(skip.kept or "")
    if kept is None or kept.config == routine.config or routine.is_script:
        return
    taken = [each.config_id or "" for each in context.home.automations]
    new = ensure_unique_string(slugify(routine.name), taken)
    title = text("fix_automation_id", name=quoted(routine.name), id=quoted(new))
    yield Proposal(title, {routine: [Put(("id",), new)]}, (text("fix_starts_running"),))


CHECK = Check(("not_loaded",), _findings, fixes=(propose_new_id,))

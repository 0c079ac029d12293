"""Home Assistant drops an automation or script, so it never runs."""

from collections.abc import Iterator

from ...analysis.graph import Graph
from ...analysis.routes import route_to
from ...model.arguments import Named, listing, quoted, text
from ...model.findings import Finding, Severity, paragraph
from ...model.home import Skip
from ...model.location import Location
from ..declaration import Check


def _findings(graph: Graph) -> Iterator[Finding]:
    """Exact copies of those that are loaded come from a file that is included twice."""
    copies: list[Skip] = []
    for skip in graph.catalog.inventory.dropped:
        kept = graph.routine(skip.kept) if skip.kept else None
        if kept and skip.dropped and kept.config == skip.dropped.config:
            copies.append(skip)
        else:
            yield _finding(skip)
    if copies:
        yield _finding(*copies, copied=True)


def _finding(*skips: Skip, copied: bool = False) -> Finding:
    routines, first = tuple(skip.dropped for skip in skips if skip.dropped), skips[0]
    names = listing(quoted(skip.name) for skip in skips)
    lead, advice = text("not_loaded_lead", routine=names, reason=first.reason), text("not_loaded_advice")
    if copied:
        lead, advice = text("not_loaded_copies", routines=names), text("not_loaded_advice_twice")
    elif first.stops_loading:
        lead = text("not_loaded_at_all", reason=first.reason)
    elif first.kept:
        lead = text("not_loaded_id", routine=names, kept=quoted(Named(first.kept)))
        advice = text("not_loaded_advice_id")
    return Finding(
        "not_loaded",
        # The first of each still runs.
        Severity.WARNING if copied else Severity.ERROR,
        routines,
        (paragraph(lead),),
        (advice,),
        tuple(Location(routine, "") for routine in routines),
        details={"automation": first.name, "reason": first.reason},
        routes=route_to(routines[0], text("hop_not_loaded")),
    )


CHECK = Check(("not_loaded",), _findings)

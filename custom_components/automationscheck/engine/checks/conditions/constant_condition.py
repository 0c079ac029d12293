"""Finds a condition or template test that reads something and yet always passes."""

from collections.abc import Iterator
from functools import partial

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import reachable_flaws
from ...domains.states import is_safe_state
from ...edits.dead_parts import node_at, remove_nodes
from ...edits.fix_context import FixContext, by_routine
from ...edits.operations import Proposal, Put, at
from ...edits.template_repairs import repair
from ...edits.type_conversions import convert
from ...model.facts import GuardsNothing
from ...model.messages import text
from ..check import Check


def mend_last_condition(context: FixContext) -> Iterator[Proposal]:
    """Propose that a condition at the end of a branch stops the whole run, or that it goes."""
    if context.finding.fact(GuardsNothing) is None:
        return
    places = context.finding.locations
    effects = (effect for each in context.behaviours for effect in each.effects)
    # The condition fails while its entity is unavailable, and must not leave anything on then.
    if not any(is_safe_state(each.value) for each in effects) and not any(
        "parallel" in each.path for each in places
    ):
        stop = [{"stop": context.say(text("fix_alias_stop"))}]
        nodes = ((place, node) for place in places if (node := node_at(place)))
        edits = (
            (place, Put(node.keys, {"if": [at(place.routine.config, node.keys)], "then": [], "else": stop}))
            for place, node in nodes
        )
        yield Proposal(text("fix_stop_run"), by_routine(edits))
    yield from remove_nodes(context, places, text("fix_nothing_changes"))


CHECK = Check(
    ("constant_condition",),
    partial(reachable_flaws, kind="constant_condition"),
    flaw_findings,
    claims_never=True,
    fixes=(convert, repair, mend_last_condition),
)

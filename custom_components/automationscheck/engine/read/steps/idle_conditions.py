"""Finds a condition that guards nothing because it is the last step of a nested block."""

from collections.abc import Iterator

from ...config.tree_nodes import Node
from ...model.facts import GuardsNothing
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import text
from ...templates.lint.inspector import ALWAYS
from ..conditions.reader import identity
from ..scope import Scope

_STEP_BLOCKS = ("default", "else", "sequence", "then")


def flag_idle_conditions(scope: Scope, step: Node) -> None:
    """Flag the conditions that end a step's blocks. They seem to stop the steps that follow, and do not."""
    reason, advice = text("ends_only_branch"), text("ends_only_branch_advice")
    for node in _last_conditions(step):
        scope.path, details = node.path, {"template": None, "reason": reason}
        subject = f"last {identity(node.config)}"
        scope.flag(
            Flaw(
                ALWAYS, subject, reason, Severity.WARNING, advice, details, fragile=True, fact=GuardsNothing()
            )
        )


def _last_conditions(step: Node) -> Iterator[Node]:
    if step.config.get("enabled", True) is not True:
        return
    if step.role == "condition":
        yield step
        return
    ends = [block.nodes[-1] for name, block in step.blocks.items() if name in _STEP_BLOCKS and block.nodes]
    for node in (*ends, *step.block("choose").nodes, *step.block("parallel").nodes):
        yield from _last_conditions(node)

"""Gives each house rule its verdict, from the findings about it."""

from collections.abc import Iterable
from typing import Any

from ..engine.config.tree import parse
from ..engine.model.behaviour import WrittenConditions
from ..engine.model.findings import Confidence, Severity
from ..engine.model.messages import NamedTarget, listing, text
from ..engine.model.rules import Rule
from .finding import RenderedFinding
from .renderer import Renderer

_MOST_TOLD = 5


def verdict(renderer: Renderer, rule: Rule, findings: Iterable[RenderedFinding]) -> dict[str, Any]:
    """Return a rule in the public shape of the action `rules`."""
    own = [each for each in findings if (each.finding.type, each.finding.subject) == ("broken_rule", rule.id)]
    errors = [each for each in own if each.finding.severity is Severity.ERROR]
    doubts = [each for each in own if each.finding.confidence is Confidence.DOUBTFUL]
    name = "broken" if errors else "unknown" if doubts else "holds"
    words, routine = renderer.words([rule.source], {}), rule.as_automation()
    told = errors or doubts or own
    messages = [each.message for each in told[:_MOST_TOLD]]
    messages += [words.plain(text("and_more", count=len(told) - _MOST_TOLD))] * (len(told) > _MOST_TOLD)
    if name == "holds":
        messages.insert(0, words.plain(text("rule_holds_and_is_kept" if rule.keep else "rule_holds")))
    conditions = WrittenConditions(routine, parse(routine.config).block("conditions").nodes)
    says = [
        text(
            "rule_says_while" if rule.conditions else "rule_says",
            entity=NamedTarget(rule.entity_id),
            state=rule.forbidden_value,
            conditions=conditions,
        )
    ]
    says += [text("rule_says_keep")] * rule.keep
    says += [text("rule_says_except", names=listing(map(NamedTarget, sorted(rule.exceptions))))] * bool(
        rule.exceptions
    )
    return {
        "id": rule.id,
        "name": words.redactor.name(rule.source.name),
        "description": words.plain(listing(says, "space")),
        "verdict": name,
        "message": "\n\n".join(messages),
        "findings": [each.id for each in errors],
    }

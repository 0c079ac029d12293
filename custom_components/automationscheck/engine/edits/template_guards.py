"""Puts a guard in front of a test in a template, so that the test is not evaluated where it would raise."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from ..config.template_tokens import Code
from ..config.tree import parse
from ..config.walk import Keys
from ..model.facts import MissingTriggerKey
from ..model.messages import text
from .fix_context import FixContext
from .operations import Proposal
from .text_edits import replace_texts

FAILS, HOLDS = "{} and ", "not {} or "
"""The two forms of a guard. Where its check fails, the first makes the test false and the second true."""


def guards(
    code: Code, tests: Mapping[tuple[int, int], Iterable[str]], form: str
) -> Iterator[tuple[int, int, str]]:
    """Yield the changes that guard tests, each given by its first and last token, with their checks."""
    for (first, last), checks in tests.items():
        neighbours = {code[first - 1].text, code[last + 1].text}
        needs_brackets = neighbours & {"not", "or", "and" if form == HOLDS else "or"}
        opening, closing = ("(", ")") if needs_brackets else ("", "")
        yield code[first].start, code[first].start, opening + "".join(map(form.format, checks))
        yield code[last].end, code[last].end, closing


def is_a_test(context: FixContext, keys: Keys) -> bool:
    """Whether the template at these keys is asked for true or false.

    An `until` is left out: while the entity has no value, a test that is merely false would repeat for ever.
    """
    nodes = (node for place in context.finding.locations for node in parse(place.routine.config).walk())
    return "until" not in keys and any(
        node.kind in ("template", "wait_template") and node.keys in (keys, keys[:-1]) for node in nodes
    )


def guard_trigger_key(context: FixContext) -> Iterator[Proposal]:
    """Propose that a test fails, or passes, for the triggers that lack the key which it reads."""
    if (fact := context.finding.fact(MissingTriggerKey)) is None:
        return
    # Where no trigger has the key, a guard would only hide the mistake.
    firings = (firing for each in context.behaviours for firing in each.firings)
    if len({firing.kind for firing in firings}) < 2:
        return
    for form, title in ((FAILS, "fix_trigger_fails"), (HOLDS, "fix_trigger_holds")):
        edits = replace_texts(context.finding.locations, partial(_with_guard, context, fact.key, form))
        yield Proposal(text(title, key=fact.key), edits)


def _with_guard(context: FixContext, key: str, form: str, keys: Keys, template: str) -> str:
    code = Code(template)
    reads = (each for each in code.operands() if code.text(each[0], each[0] + 2) == f"trigger.{key}")
    tests = {code.test_around(*each): [f"trigger.{key} is defined"] for each in reads}
    return code.with_changes(guards(code, tests, form)) if is_a_test(context, keys) else template

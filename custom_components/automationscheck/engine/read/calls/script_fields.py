"""Compares the variables that a caller passes to a script with those that the script reads."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...config.jinja import templates_in
from ...config.tree_nodes import Config
from ...model.behaviour import FlawSite
from ...model.facts import Misspelling
from ...model.findings import CommonCause, Severity
from ...model.flaws import Flaw
from ...model.home import Routine
from ...model.messages import quoted, text
from ...near_matches import nearest
from ...templates.evaluate import signatures
from ...templates.lint.inspector import UNDEFINED_NAME
from ..behaviour_builder import ReadContext
from .action_call import ActionCall
from .flaws import invalid


def inspect_fields(call: ActionCall, script: Routine, given: Any, first: int) -> None:
    """Flag the fields that a call omits or passes in vain. `first` indexes the script's first flaw."""
    if not isinstance(given, dict):
        return
    flaw_sites, fields = call.scope.builder.flaw_sites, script.config.get("fields") or {}
    lacking = set()
    for position, (flaw_site, identity) in enumerate(flaw_sites[first:], first):
        flaw = flaw_site.flaw
        if flaw.type == UNDEFINED_NAME and flaw_site.location.routine is script and flaw.subject not in given:
            if flaw.severity is not Severity.NOTE:
                lacking.add(flaw.subject)
            if flaw.subject in fields:
                flaw_sites[position] = _not_given(call, flaw_site, given), identity
    for flaw in _unused(call.scope.builder.context, script, given, lacking):
        call.scope.flag(flaw)


def _not_given(call: ActionCall, flaw_site: FlawSite, given: dict[str, Any]) -> FlawSite:
    """Turn a script's undefined variable into a flaw of the call that omits that field."""
    # Home Assistant neither insists on a required field nor fills in a default.
    script, name, old = flaw_site.location.routine, flaw_site.flaw.subject, flaw_site.flaw
    field = script.config["fields"][name] or {}
    reason = text("field_not_given", script=script, name=quoted(name))
    advice = text("field_default_advice" if "default" in field else "field_not_given_advice", name=name)
    if near := nearest(name, given.keys() - script.config["fields"].keys()):
        advice = text("field_misspelt_advice", given=quoted(near), name=quoted(name))
    flaw = invalid(f"script.{script.config_id}", name, reason, advice)
    flaw.fact = Misspelling("field", near, name) if near else None
    expected = field.get("required") or "default" in field or near or old.severity is Severity.ERROR
    severity = old.severity if expected else Severity.NOTE
    if severity is Severity.NOTE:
        flaw.cause = CommonCause(
            script.key, text("field_omitted", routine=call.location.routine, name=quoted(name))
        )
    flaw = replace(flaw, severity=severity, excerpt=old.excerpt, inside=old.inside, when=old.when)
    return flaw_site._replace(flaw=flaw, location=call.location, caller=call.scope.caller)


def _unused(context: ReadContext, script: Routine, given: Config, lacking: set[str]) -> Iterator[Flaw]:
    """Yield a flaw for each passed value that the script never reads."""
    # Many callers pass spare values, so an undeclared one is reported only if it looks like a typo.
    fields = script.config.get("fields") or {}
    for name in (str(each) for each in given if str(each) not in context.words(script)):
        meant = nearest(name, _read_by(context, script) - given.keys())
        if meant in lacking or (name not in fields and not meant):
            continue
        reason = text("field_unread", script=script, name=quoted(name))
        advice = text("did_you_mean", name=quoted(meant)) if meant else text("field_unread_advice")
        details, fact = {"name": name, "suggestion": meant}, Misspelling("field", name, meant)
        yield Flaw(
            "unused_input", f"{script.key} {name}", reason, Severity.WARNING, advice, details, fact=fact
        )


def _read_by(context: ReadContext, script: Routine) -> set[str]:
    """Return the names of the variables that a script expects from its caller."""
    read = {name for site in templates_in(script.config) for name in context.parser.names(site.text)}
    own = {name for node in context.tree(script).walk() for name in node.config.get("variables") or ()}
    fields = script.config.get("fields") or {}
    built_in = {*signatures.global_names(), "context", "repeat", "this", "wait"}
    return read - (own - fields.keys()) - built_in

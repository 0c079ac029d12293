"""What a caller gives a script, held against what the script reads."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...config.jinja import templates_in
from ...model.behaviour import FlawSite
from ...model.facts import Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.home import Routine
from ...model.messages import quoted, text
from ...near_matches import nearest
from ...templates.evaluate import signatures
from ...templates.lint.inspector import UNDEFINED_NAME
from ..builder import ReadContext
from .action_call import ActionCall
from .flaws import invalid


def inspect_fields(call: ActionCall, script: Routine, given: Any, first: int) -> None:
    """After the script was read. `first` is the position of the first sighting in it."""
    if not isinstance(given, dict):
        return
    flaw_sites, fields = call.scope.reading.flaw_sites, script.config.get("fields") or {}
    lacking = set()
    for position, (flaw_site, identity) in enumerate(flaw_sites[first:], first):
        flaw = flaw_site.flaw
        if flaw.type == UNDEFINED_NAME and flaw_site.location.routine is script and flaw.subject not in given:
            if flaw.severity is not Severity.NOTE:
                lacking.add(flaw.subject)
            if flaw.subject in fields:
                flaw_sites[position] = _not_given(call, flaw_site, given), identity
    for flaw in _unused(call.scope.reading.sources, script, given, lacking):
        call.scope.flag(flaw)


def _not_given(call: ActionCall, flaw_site: FlawSite, given: dict[str, Any]) -> FlawSite:
    """Home Assistant neither insists on a required field nor fills in a default."""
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
    flaw = replace(flaw, severity=severity, excerpt=old.excerpt, inside=old.inside, when=old.when)
    return flaw_site._replace(flaw=flaw, location=call.location, caller=call.scope.caller)


def _unused(
    sources: ReadContext, script: Routine, given: dict[str, Any], lacking: set[str]
) -> Iterator[Flaw]:
    """Many callers pass values that their script has no use for, so an undeclared one needs a near miss."""
    fields = script.config.get("fields") or {}
    for name in (str(each) for each in given if str(each) not in sources.words(script)):
        meant = nearest(name, _read_by(sources, script) - given.keys())
        if meant in lacking or (name not in fields and not meant):
            continue
        reason = text("field_unread", script=script, name=quoted(name))
        advice = text("did_you_mean", name=quoted(meant)) if meant else text("field_unread_advice")
        details = {"name": name, "suggestion": meant}
        yield Flaw(
            "unused_input",
            f"{script.key} {name}",
            reason,
            Severity.WARNING,
            advice,
            details,
            fact=Misspelling("field", name, meant),
        )


def _read_by(sources: ReadContext, script: Routine) -> set[str]:
    """The names that it expects from outside."""
    read = {name for site in templates_in(script.config) for name in sources.parser.names(site.text)}
    own = {name for node in sources.tree(script).walk() for name in node.config.get("variables") or ()}
    fields = script.config.get("fields") or {}
    return (
        read
        - (own - fields.keys())
        - signatures.global_names().keys()
        - {"context", "repeat", "this", "wait"}
    )

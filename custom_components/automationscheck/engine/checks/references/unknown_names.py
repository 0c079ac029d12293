"""Finds references to an entity, device, area, floor, label or action that the home does not have."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ...analysis.flaws.findings import as_note, flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, reachable_flaws
from ...analysis.graph import Graph
from ...config.entity_ids import pattern_for
from ...config.key_spellings import action_of
from ...config.template_tokens import Code
from ...config.walk import Keys, last_name
from ...domains.states import domain_of
from ...edits.dead_parts import Part, listed, node_at, removal, target_ids
from ...edits.fix_context import FixContext
from ...edits.operations import Edits, Proposal
from ...edits.spelling import MAX_CHOICES, choices, replace_here_or_anywhere
from ...edits.template_repairs import repair
from ...edits.text_edits import renamed
from ...model.catalog import Catalog
from ...model.facts import Harmless, Misspelling
from ...model.findings import Extent, Finding, paragraph
from ...model.home import LISTING_FUNCTIONS
from ...model.inventory import ACTION
from ...model.messages import NamedTarget, Text, quoted, text
from ...near_matches import FAIR, LOOSE, is_slip, near_matches, nearest
from ...observations.confirmation import BY_AN_ERROR, is_at_its_step
from ...observations.model import Observation
from ..check import Check

_TYPES: dict[str, Literal["entity", "target", "action"]] = {
    "unknown_entity": "entity",
    "unknown_target": "target",
    "unknown_action": "action",
}
# Only this many names get a suggestion, since each is compared with all that the home has.
MAX_SUGGESTED = 100


def _findings(graph: Graph, found: list[ReachableFlaw]) -> Iterator[Finding]:
    for kind in _TYPES:
        own = [each for each in found if each.flaw_site.flaw.type == kind]
        refine = _refined if kind == "unknown_entity" else None
        first = set(sorted({each.flaw_site.flaw.subject for each in own})[:MAX_SUGGESTED])
        in_spook = _reported_by_spook(graph, own)
        for finding in flaw_findings(graph, own, refine, everywhere=True):
            wanted = finding.subject in first and not finding.details["suggestion"]
            whole = graph.searches.looked_up(with_suggestion, finding) if wanted else finding
            yield graph.finding(_softened, whole) if finding.subject in in_spook else whole


def _refined(graph: Graph, finding: Finding, _: ReachableFlaw) -> Finding:
    return with_entity_history(graph.catalog, finding)


def with_entity_history(catalog: Catalog, finding: Finding) -> Finding:
    """Return a missing entity's finding with the cause, if the entity is disabled or was renamed."""
    entity_id = finding.subject
    disabled, renamed = catalog.disabled_or_renamed(entity_id)
    finding = replace(finding, extent=Extent((entity_id,)))
    if disabled:
        return _with_cause(finding, text("entity_disabled"), (text("entity_disabled_advice"),), None)
    if renamed:
        cause = text("entity_renamed", id=renamed, entity=NamedTarget(renamed))
        return _with_cause(finding, cause, (text("entity_renamed_advice", id=renamed),), renamed)
    return finding


def _with_cause(finding: Finding, cause: Text, advice: tuple[Text, ...], suggestion: str | None) -> Finding:
    first, *rest = finding.message or [paragraph()]
    message = (paragraph(*first.sentences[:1], cause, *first.sentences[1:]), *rest)
    return _suggesting(replace(finding, message=message, advice=advice), suggestion)


def with_suggestion(catalog: Catalog, finding: Finding) -> Finding:
    """Return a missing name's finding with the existing name that is nearest to it, if any is near."""
    name = finding.subject
    if finding.type == "unknown_target":
        known = catalog.alternatives(f"{finding.details['kind']}_id", "")
        guess = known.get(nearest(name, known) or "")
    elif finding.type == "unknown_entity" and catalog.disabled_or_renamed(name)[0]:
        return finding
    else:
        guess = _nearest_id(catalog, ACTION if finding.type == "unknown_action" else "entity_id", name)
    if not guess:
        return finding
    advice = (text("did_you_mean", name=quoted(guess)), *finding.advice)
    return _suggesting(replace(finding, advice=advice), guess)


def _suggesting(finding: Finding, meant: str | None) -> Finding:
    fact = Misspelling(_TYPES[finding.type], finding.subject, meant)
    return replace(finding, details={**finding.details, "suggestion": meant}, facts=(fact,))


def _nearest_id(catalog: Catalog, kind: str, name: str) -> str | None:
    """Return the likeliest intended id: a similar name in the same domain, or a similar domain's name."""
    domain, _, rest = name.partition(".")
    own = {each.partition(".")[2]: each for each in catalog.alternatives(kind, domain)}
    namesakes = catalog.namesakes(kind, rest)
    # A domain has few actions.
    if near := (nearest(rest, own, LOOSE) if kind == ACTION else nearest(rest, own)):
        return own[near]
    near = nearest(domain, map(domain_of, namesakes))
    # An entity of another domain is another thing, unless the domain itself is misspelt.
    return f"{near}.{rest}" if near and (kind == ACTION or is_slip(domain, near)) else None


def _reported_by_spook(graph: Graph, found: list[ReachableFlaw]) -> set[str]:
    """Return the names that Spook already reports for every routine that uses them."""
    uses = {(each.flaw_site.location.routine.entity_id, each.flaw_site.flaw.subject) for each in found}
    unreported = uses - graph.catalog.inventory.reported_by_spook
    return {name for _, name in uses} - {name for _, name in unreported}


def _softened(graph: Graph, finding: Finding) -> Finding:
    return as_note(finding, text("told_by_spook"), Harmless())


def respell(context: FixContext) -> Iterator[Proposal]:
    """Propose the nearest names for an entity, an action, an area or the like."""
    finding, old, fact = context.finding, context.finding.subject, context.finding.fact(Misspelling)
    kind = {"unknown_entity": "entity_id", "unknown_action": ACTION}.get(finding.type)
    known = list(context.graph.catalog.alternatives(kind, domain_of(old))) if kind else []

    def edits(new: str) -> Edits:
        def change(keys: Keys, written: str) -> str:
            if kind:
                return pattern_for([old]).sub(new, written)
            is_id = written == old and str(last_name(keys)).endswith("_id")
            return new if is_id else _in_listings(written, old, new)

        in_keys = renamed(finding.locations, old, new, ("entities",))
        return in_keys or replace_here_or_anywhere(context, change)

    best = fact.meant if fact else None
    if not best and kind == ACTION and "_" in old:
        # It may be another verb for the same, as "switch_on" is for "turn_on".
        best = next((each for each in known if each.endswith(old[old.rindex("_") :])), None)
    # The domain is the same for all, and would make any two look alike.
    near = near_matches(old.partition(".")[2], (each.partition(".")[2] for each in known), MAX_CHOICES, FAIR)
    yield from choices(context, old, best, [f"{domain_of(old)}.{each}" for each in near], edits, guess=True)


def remove(context: FixContext) -> Iterator[Proposal]:
    """Propose removing each use of the name, if all are triggers or steps that do nothing without it."""
    finding, name, parts = context.finding, context.finding.subject, list[Part]()
    for place in finding.locations:
        node = node_at(place)
        # Without its trigger, a wait would end on something else or never.
        if node is None or node.role not in ("step", "trigger") or "wait_for_trigger" in place.path:
            return
        if name == action_of(node.config) or target_ids(node) == [name]:
            parts.append((place, node.keys))
        elif items := listed(place, name):
            parts += items
        else:
            return
    detail = "fix_goes_on" if finding.type == "unknown_action" else "fix_never_worked"
    if all(isinstance(keys[-1], int) for _, keys in parts):
        yield from removal(context, parts, text("fix_remove_uses", name=quoted(name)), text(detail))


def _in_listings(template: str, old: str, new: str) -> str:
    """Respell an area or the like as in `area_entities('hall')` and `'hall' | area_entities`."""
    code = Code(template)
    listed = (
        index
        for index, token in code
        if token.is_string(old)
        and any(
            code[index + step].text == sign and code[index + 2 * step].text in LISTING_FUNCTIONS
            for step, sign in ((-1, "("), (1, "|"))
        )
    )
    return code.with_strings(listed, new)


def _was_seen(observation: Observation, finding: Finding) -> bool:
    """Whether an observed error confirms the finding. A missing entity or target must be named in it."""
    is_action = finding.type == "unknown_action"
    is_cause = not observation.of_the_action if is_action else finding.subject in observation.named
    return is_cause and is_at_its_step(observation, finding)


CHECK = Check(
    tuple(_TYPES),
    lambda graph: [each for kind in _TYPES for each in reachable_flaws(graph, kind)],
    _findings,
    claims_never=True,
    fixes=(respell, repair, remove),
    confirmed_by=BY_AN_ERROR._replace(shows=_was_seen),
)

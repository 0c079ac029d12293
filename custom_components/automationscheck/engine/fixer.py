"""Collects the proposed fixes for a finding, and keeps those that pass a second check and verification."""

from collections.abc import Callable, Container, Hashable
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

from .analysis.graph import Graph
from .budget import Budget, StoppedError
from .checker import Checker
from .checks import FIXABLE, TYPES
from .edits.duplicate_items import repeats_an_item
from .edits.fix_context import FixContext
from .edits.neighbourhood import Neighbourhoods
from .edits.operations import Edit, Proposal, Wrap, edited
from .edits.skipping_steps import trigger_id_edits
from .edits.verification import Safety, verify, with_callers
from .internal_errors import log_internal_error
from .model.catalog import Catalog
from .model.findings import Finding, Report, Severity
from .model.home import Home, Routine
from .model.messages import Text, text
from .suppression import new_findings

MAX_FIXES = 6
_TRIED = 30


class Fixer:
    """Finds verified fixes for the findings of one home. Its methods block."""

    def __init__(self, checker: Checker, home: Home, budget: Budget, *, include_disabled: bool) -> None:
        self._checker, self._budget, self._include_disabled = checker, budget, include_disabled
        self.home = checker.intern(home)
        self.report = self._check(checker, self.home)

    def _check(self, checker: Checker, home: Home) -> Report:
        return checker.check(home, self._budget, include_disabled=self._include_disabled)

    @cached_property
    def _neighbourhoods(self) -> Neighbourhoods:
        return Neighbourhoods(self.report.behaviours, Catalog(self.home))

    def _checker_for(self, finding: Finding, proposal: Proposal, edited_home: Home) -> Checker:
        """Return a checker of only what the proposal can affect, and of the routines that are new."""
        edited = {each.key for each in proposal.edits}
        edited |= {
            caller.key
            for caller, called in self.report.called.items()
            if any(each.key in edited for each in called)
        }
        known = {each.key for each in (*self.home.automations, *self.home.scripts)}

        def only(keys: Container[str]) -> Checker:
            return self._checker.narrowed(lambda routine: routine.key in keys or routine.key not in known)

        behaviours = self._study(only(edited), edited_home, lambda graph: graph.behaviours)
        return only(self._neighbourhoods.of(edited.union(each.key for each in finding.sources), behaviours))

    def fixes(
        self, finding: Finding, render: Callable[[Text], str], *, only_certain: bool = False
    ) -> list[Proposal]:
        """Return the verified fixes for a finding, best first. An internal error only costs those fixes."""
        if not all(isinstance(each, Routine) for each in finding.sources):
            return []  # Edits of automations alone would leave the other sources broken.
        try:
            return self._verified(finding, render, only_certain) if finding.type in FIXABLE else []
        except StoppedError:
            raise
        except Exception as error:
            log_internal_error(finding.id, error)
            return []

    def _verified(
        self, finding: Finding, render: Callable[[Text], str], only_certain: bool
    ) -> list[Proposal]:
        # A fix that leaves a note or uncovers a fault comes last, and loses to a clean one with its title.
        proposals = self._proposals(finding, render)
        if only_certain and not any(each.certain for each in proposals):
            return []
        found: dict[Text, Proposal] = {}
        for proposal in sorted(proposals, key=lambda each: (each.gives_up, each.cost))[:_TRIED]:
            earlier = found.get(proposal.title)
            wanted = earlier.cost if earlier else len(found) < MAX_FIXES
            if wanted and proposal.edits:
                home = with_edits(self.home, proposal.edits)
                checker = self._checker_for(finding, proposal, home)
                before, after = self._check(checker, self.home), self._check(checker, home)
                remains = any(each.id == finding.id for each in after.findings)
                noted = remains or any(_was_hidden_by(finding, each) for each in new_findings(before, after))
                if not _resolves(finding, before, after) or (earlier and noted):
                    continue
                if (safety := self._safety(checker, proposal, home)) is not Safety.HARMFUL:
                    certain = proposal.certain and not noted and safety is Safety.SAFE
                    found[proposal.title] = replace(_with_copy_notice(proposal), cost=noted, certain=certain)
        fixes = sorted(found.values(), key=lambda each: (each.gives_up, each.cost))
        if any(each.certain for each in fixes):
            fixes = [each for each in fixes if not each.gives_up]
        return [replace(each, certain=False) for each in fixes] if fixes[1:] else fixes

    def _safety(self, checker: Checker, proposal: Proposal, edited_home: Home) -> Safety:
        if repeats_an_item(proposal):
            return Safety.HARMFUL
        started = list(proposal.edits) if proposal.guard else []
        before = self._study(checker, with_callers(self.home, started), lambda graph: graph.behaviours)
        return self._study(checker, with_callers(edited_home, started), partial(verify, proposal, before))

    def _study[T](self, checker: Checker, home: Home, work: Callable[[Graph], T]) -> T:
        return checker.study(home, work, self._budget, include_disabled=self._include_disabled)

    def _proposals(self, finding: Finding, render: Callable[[Text], str]) -> list[Proposal]:
        def propose(graph: Graph) -> list[Proposal]:
            context = FixContext(self.home, graph, finding, render)
            proposals = (each for fix in TYPES[finding.type].fixes for each in islice(fix(context), _TRIED))
            return [_with_trigger_ids(context, each) for each in proposals]

        return self._study(self._checker, self.home, propose)


def _with_trigger_ids(context: FixContext, proposal: Proposal) -> Proposal:
    """Add edits that give ids to the triggers which the proposal's guard tests for."""
    if (guard := proposal.guard) is None:
        return proposal
    edits = dict(proposal.edits)
    for each in context.graph.automations:
        if (routine := each.routine) in edits:
            edits[routine] = [*edits[routine], *trigger_id_edits(each, guard.firings.get(routine, 0))]
    return replace(proposal, edits=edits)


def _with_copy_notice(proposal: Proposal) -> Proposal:
    edits = (edit for own in proposal.edits.values() for edit in own)
    if any(isinstance(edit, Wrap) and edit.value["then"] for edit in edits):
        return replace(proposal, details=(*proposal.details, text("fix_rest_is_copied")))
    return proposal


def with_edits(home: Home, edits: dict[Routine, list[Edit]]) -> Home:
    """Return the home with the edits applied. An automation dropped for its id is loaded once edited."""

    def changed(routine: Routine) -> Routine:
        if routine not in edits:
            return routine
        return replace(routine, config=edited(routine.config, edits[routine]))

    dropped = home.inventory.dropped
    revived = [changed(skip.dropped) for skip in dropped if skip.dropped in edits]
    loaded = [replace(each, config_id=each.config["id"]) for each in revived]
    automations, scripts = (*map(changed, home.automations), *loaded), tuple(map(changed, home.scripts))
    inventory = replace(home.inventory, dropped=tuple(skip for skip in dropped if skip.dropped not in edits))
    return replace(home, automations=automations, scripts=scripts, inventory=inventory)


def _resolves(finding: Finding, before: Report, after: Report) -> bool:
    """Whether the finding is gone or now a note, no new fault appeared, and no less was checked."""
    in_scripts = set(map(_script_key, before.findings)) - {None}
    serious = (each for each in new_findings(before, after) if each.severity is not Severity.NOTE)
    if any(_script_key(each) not in in_scripts and not _was_hidden_by(finding, each) for each in serious):
        return False
    if len(after.skipped) > len(before.skipped) or len(after.partly_checked) > len(before.partly_checked):
        return False
    known, keys = {each.id for each in before.findings}, {routine.key for routine in finding.routines}
    left = [
        each
        for each in after.findings
        if each.id == finding.id
        or (each.type == finding.type and each.id not in known and keys & {r.key for r in each.routines})
    ]
    return all(each.severity is Severity.NOTE is not finding.severity for each in left)


def _was_hidden_by(finding: Finding, other: Finding) -> bool:
    """Whether `other` is a fault that went unreported while `finding` explained it."""
    within = {each.key for each in other.routines} <= {each.key for each in finding.routines}
    return within and other.severity is not Severity.NOTE and finding.type in TYPES[other.type].superseded_by


def _script_key(finding: Finding) -> Hashable:
    """Return a key for a finding located in a script, or None for any other finding."""
    # A script's fault is not new just because a fixed automation now gets as far as calling the script.
    place = next(iter(finding.locations), None)
    in_script = place and isinstance(place.source, Routine) and place.source.is_script
    return (finding.type, finding.subject, finding.severity, place) if in_script else None

"""Asks a finding's proposers, and keeps what a second check and the verification bear out."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from itertools import islice

from .analysis.graph import Graph
from .budget import Budget, StoppedError
from .checker import Checker
from .checks import FIXABLE, TYPES
from .edits.context import FixContext
from .edits.guards import naming_triggers
from .edits.operations import Edit, Proposal, Wrap, edited
from .edits.repeats import repeats_an_item
from .edits.verification import Safety, verify, with_callers
from .internal_errors import failed
from .model.findings import Finding, Report, Severity
from .model.home import Home, Routine
from .model.messages import Text, text
from .suppression import added

MAX_FIXES = 6
_TRIED = 30


class Fixer:
    """For one home. It blocks."""

    def __init__(self, checker: Checker, home: Home, budget: Budget, *, include_disabled: bool) -> None:
        self._checker, self._budget, self._include_disabled = checker, budget, include_disabled
        self.home = checker.intern(home)
        self.report = self._check(self.home)

    def _check(self, home: Home) -> Report:
        return self._checker.check(home, self._budget, include_disabled=self._include_disabled)

    def fixes(
        self, finding: Finding, say: Callable[[Text], str], *, only_certain: bool = False
    ) -> list[Proposal]:
        """Best first. One that leaves a note or uncovers a fault comes last, or yields to its namesake."""
        proposals = self._proposals(finding, say)
        if only_certain and not any(each.certain for each in proposals):
            return []
        found: dict[Text, Proposal] = {}
        for proposal in sorted(proposals, key=lambda each: each.cost)[:_TRIED]:
            earlier = found.get(proposal.title)
            wanted = earlier.cost if earlier else len(found) < MAX_FIXES
            if wanted and proposal.edits:
                home = with_edits(self.home, proposal.edits)
                after = self._check(home)
                noted = any(each.id == finding.id for each in after.findings) or any(
                    _was_hidden_by(finding, each) for each in added(self.report, after)
                )
                if not _mends(finding, self.report, after) or (earlier and noted):
                    continue
                if (safety := self._safety(proposal, home)) is not Safety.HARMFUL:
                    certain = proposal.certain and not noted and safety is Safety.SAFE
                    found[proposal.title] = replace(_told_of_copies(proposal), cost=noted, certain=certain)
        fixes = sorted(found.values(), key=lambda each: each.cost)
        return [replace(each, certain=False) for each in fixes] if fixes[1:] else fixes

    def _safety(self, proposal: Proposal, edited_home: Home) -> Safety:
        if repeats_an_item(proposal):
            return Safety.HARMFUL
        started = list(proposal.edits) if proposal.guard else []
        before = self._study(with_callers(self.home, started), lambda graph: graph.behaviours)
        return self._study(with_callers(edited_home, started), partial(verify, proposal, before))

    def _study[T](self, home: Home, work: Callable[[Graph], T]) -> T:
        return self._checker.study(home, work, self._budget, include_disabled=self._include_disabled)

    def _proposals(self, finding: Finding, say: Callable[[Text], str]) -> list[Proposal]:
        def propose(graph: Graph) -> list[Proposal]:
            case = FixContext(self.home, graph, finding, say)
            return [
                _naming_triggers(case, each)
                for one in TYPES[finding.type].fixes
                for each in islice(one(case), _TRIED)
            ]

        if finding.type not in FIXABLE:
            return []
        try:
            return self._study(self.home, propose)
        except StoppedError:
            raise
        except Exception as error:
            failed(finding.id, error)
            return []


def _naming_triggers(case: FixContext, proposal: Proposal) -> Proposal:
    """Add the edits that give the triggers at which a guard is aimed their ids."""
    if (guard := proposal.guard) is None:
        return proposal
    edited_ones = (each for each in case.graph.automations if each.routine in proposal.edits)
    edits = {
        each.routine: [
            *proposal.edits[each.routine],
            *naming_triggers(each, guard.firings.get(each.routine, 0)),
        ]
        for each in edited_ones
    }
    return replace(proposal, edits=proposal.edits | edits)


def _told_of_copies(proposal: Proposal) -> Proposal:
    edits = (edit for own in proposal.edits.values() for edit in own)
    if any(isinstance(edit, Wrap) and edit.value["then"] for edit in edits):
        return replace(proposal, details=(*proposal.details, text("fix_rest_is_copied")))
    return proposal


def with_edits(home: Home, edits: dict[Routine, list[Edit]]) -> Home:
    """An automation that was dropped for its id is loaded once it has another."""

    def changed(routine: Routine) -> Routine:
        return (
            replace(routine, config=edited(routine.config, edits[routine])) if routine in edits else routine
        )

    dropped = home.inventory.dropped
    revived = [changed(skip.dropped) for skip in dropped if skip.dropped in edits]
    return replace(
        home,
        automations=(
            *map(changed, home.automations),
            *(replace(each, config_id=each.config["id"]) for each in revived),
        ),
        scripts=tuple(map(changed, home.scripts)),
        inventory=replace(
            home.inventory, dropped=tuple(skip for skip in dropped if skip.dropped not in edits)
        ),
    )


def _mends(finding: Finding, before: Report, after: Report) -> bool:
    """Nothing is left of it that needs attention, nothing is new, and no less was checked."""
    told = set(map(_in_a_script, before.findings)) - {None}
    if any(
        each.severity is not Severity.NOTE
        and _in_a_script(each) not in told
        and not _was_hidden_by(finding, each)
        for each in added(before, after)
    ):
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
    """A fault that was there before, but went unreported while this finding explained it."""
    within = {each.key for each in other.routines} <= {each.key for each in finding.routines}
    return within and other.severity is not Severity.NOTE and finding.type in TYPES[other.type].superseded_by


def _in_a_script(finding: Finding) -> Hashable:
    """A script's fault is nothing new when a mended automation gets as far as calling it."""
    place = next(iter(finding.locations), None)
    return (
        (finding.type, finding.subject, finding.severity, place)
        if place and place.routine.is_script
        else None
    )

"""A state that is nearly right. The same word may be right for another entity, and stays there."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..domains.states import ON_OFF
from ..edits.operations import Edit, Proposal, at
from ..logic.formulas import Var
from ..model.arguments import Value
from ..model.home import Routine
from ..near_matches import is_slip, nearest
from ..read.triggers import STATE_FILTERS
from ..syntax.jinja import Keys
from .case import Case
from .rewording import compared, comparisons, entities_in, last_name, reworded
from .spelling import NEAR, choices, title


def respell(case: Case) -> Iterator[Proposal]:
    """The finding names the first wrong state. Any others of that entity are mended with it."""
    details, (behaviour,) = case.finding.details, case.behaviours
    entity_id, old, states = details["entity"], details["state"], details["states"]
    named = {
        str(each) for mention in behaviour.mentions if mention.entity == entity_id for each in mention.states
    }
    others = {
        each: near
        for each in named - {old, *states}
        if (near := nearest(each, states)) and is_slip(each, near)
    }

    def edits(new: str) -> dict[Routine, list[Edit]]:
        return reworded(case.finding.locations, _Respelling(case, others | {old: new}).change)

    if not (best := details["suggestion"]):
        return
    trial = _Respelling(case, others | {old: best})
    found = reworded(case.finding.locations, trial.change)
    if nearest(old, states, NEAR) is None:
        # It is another word for one of two sides, such as "Open" for "on".
        certain = tuple(states) == ON_OFF and len(old) > 2 and not trial.guessed
        yield Proposal(title(old, Value(Var(entity_id), best, spelt=True)), found, certain=certain)
    else:
        yield from choices(case, old, best, states, edits, guess=trial.guessed)


@dataclass
class _Respelling:
    case: Case
    rights: dict[str, str]
    guessed: bool = False
    """Whether a template has several tests for the word that do not say of which entity."""

    def change(self, keys: Keys, written: str) -> str:
        if written in self.rights and last_name(keys) in ("state", *STATE_FILTERS):
            owner = at(
                self.case.behaviours[0].routine.config, keys[: -2 if isinstance(keys[-1], int) else -1]
            )
            tested = self.case.graph.catalog.entity_ids(owner.get("entity_id"))
            return self.rights[written] if self._harms_none(tested, written) else written
        for wrong in self.rights:
            written = self._in_template(written, wrong)
        return written

    def _in_template(self, template: str, wrong: str) -> str:
        tests = [entities_in(test) for test in comparisons(template, wrong)]
        # Where a test names the entity, that is the faulty one.
        named = any(self.case.finding.subject in tested for tested in tests)
        self.guessed |= not named and tests.count([]) > 1

        def wanted(test: str) -> bool:
            return self._harms_none(tested, wrong) if (tested := entities_in(test)) else not named

        return compared(template, wrong, self.rights[wrong], wanted)

    def _harms_none(self, tested: list[str], wrong: str) -> bool:
        """Any other entity that is tested must be known to have the right state, and not the wrong one."""
        catalog = self.case.graph.catalog
        theirs = (catalog.states(each) or () for each in tested if each != self.case.finding.subject)
        return all(self.rights[wrong] in states and wrong not in states for states in theirs)

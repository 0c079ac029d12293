"""A finding's fixes, worded and made ready as changes to files."""

from collections.abc import Callable
from hashlib import sha256
import os
from pathlib import Path
from typing import Any, NamedTuple

from ..engine.fixes.edits import Edit, Proposal, Rename
from ..engine.fixes.proposing import Mender
from ..engine.model.arguments import Text, listing, text
from ..engine.model.findings import Finding
from ..engine.model.home import Routine
from ..present.presenter import Presenter
from ..present.secrets import leaves
from ..present.words import Words
from .documents import RefusedError
from .rewriting import Rewritten, rewrite
from .spots import Files


class Fix(NamedTuple):
    """One that the checks have borne out. Whether Home Assistant accepts it is still to be asked."""

    id: str
    """It changes with the automations that it edits."""
    title: str
    description: str
    proposal: Proposal
    files: list[Rewritten]
    diff: str
    obstacle: str | None
    """Why it cannot be made in the files."""

    def as_dict(self) -> dict[str, Any]:
        """The public keys that do not depend on where it would be applied."""
        return {"id": self.id, "title": self.title, "description": self.description, "diff": self.diff}


class Planner:
    """For one home. It blocks."""

    def __init__(
        self, mender: Mender, presenter: Presenter, written: Callable[[Routine], Any], folder: Path
    ) -> None:
        """`written` gives a configuration with the loader's notes. Diffs name files from `folder`."""
        self.files = Files()
        self._mender, self._presenter, self._written, self._folder = mender, presenter, written, folder

    def fixes(self, finding: Finding, *, only_certain: bool = False) -> list[Fix]:
        """Best first. `only_certain` spares the checks of a finding that leaves a choice."""
        routines = (*finding.routines, *(place.routine for place in finding.locations))
        words = self._presenter.words(routines, self._mender.report.called, finding)
        return [
            self._fix(each, words)
            for each in self._mender.fixes(finding, words.plain, only_certain=only_certain)
        ]

    def edits(self, proposal: Proposal) -> list[tuple[Any, Edit]]:
        """As `rewrite` takes them."""
        return [(self._written(routine), edit) for routine, edits in proposal.edits.items() for edit in edits]

    def _fix(self, proposal: Proposal, words: Words) -> Fix:
        files, obstacle = [], None
        try:
            if any(_spells_a_secret(words, each) for own in proposal.edits.values() for each in own):
                raise RefusedError(text("fix_secret"))
            files = rewrite(self.files, self.edits(proposal))
        except RefusedError as error:
            obstacle = words.plain(error.reason)
        identity = repr([(routine.key, routine.config, edits) for routine, edits in proposal.edits.items()])
        details: tuple[Text, ...] = proposal.details
        return Fix(
            sha256(identity.encode()).hexdigest()[:16],
            words.plain(proposal.title),
            words.plain(listing(details, "space", len(details))),
            proposal,
            files,
            "".join(each.diff(os.path.relpath(each.before.path, self._folder)) for each in files),
            obstacle,
        )


def _spells_a_secret(words: Words, edit: Edit) -> bool:
    """A condition that is taken from another automation can hold one."""
    return not isinstance(edit, Rename) and any(words.secrets.label(value) for value in leaves(edit.value))

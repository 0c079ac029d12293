"""A finding's fixes, worded and made ready as changes to files."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..engine.config.jinja import is_template
from ..engine.config.walk import last_name, walk
from ..engine.edits.operations import Edit, Insert, Proposal, Put, Rename, Wrap, at
from ..engine.model.findings import Finding
from ..engine.model.home import Routine
from ..engine.model.messages import Text, listing, text
from ..redaction.patterns import leaves, literals
from ..redaction.redactor import Redactor
from ..render.arguments import ArgumentRenderer
from ..render.renderer import Renderer
from .yaml.diffs import diff
from .yaml.documents import FileChange, RefusedError
from .yaml.rewriting import rewrite
from .yaml.source_positions import SourceFiles

if TYPE_CHECKING:
    from ..engine.fixer import Fixer

# The keys of a new condition whose values we make up ourselves.
_OWN_KEYS = ("alias", "condition", "enabled", "id", "mode", "weekday")


class Fix(NamedTuple):
    """One that the checks have borne out. Whether Home Assistant accepts it is still to be asked."""

    id: str
    """It changes with the automations that it edits."""
    title: str
    description: str
    proposal: Proposal
    files: list[FileChange]
    diff: str
    obstacle: str | None
    """Why it cannot be made in the files."""

    def as_dict(self) -> dict[str, Any]:
        """The public keys that do not depend on where it would be applied."""
        return {"id": self.id, "title": self.title, "description": self.description, "diff": self.diff}


class FixPlanner:
    """For one home. It blocks."""

    def __init__(
        self, fixer: Fixer, renderer: Renderer, written: Callable[[Routine], Any], folder: Path
    ) -> None:
        """`written` gives a configuration with the loader's notes. Diffs name files from `folder`."""
        self.files = SourceFiles()
        self._fixer, self._renderer, self._written, self._folder = fixer, renderer, written, folder

    def fixes(self, finding: Finding, *, only_certain: bool = False) -> list[Fix]:
        """Best first. `only_certain` spares the checks of a finding that leaves a choice."""
        routines = (*finding.routines, *(place.routine for place in finding.locations))
        words = self._renderer.words(routines, self._fixer.report.called, finding)
        return [
            self._fix(each, words)
            for each in self._fixer.fixes(finding, words.plain, only_certain=only_certain)
        ]

    def edits(self, proposal: Proposal) -> list[tuple[Any, Edit]]:
        """As `rewrite` takes them."""
        return [(self._written(routine), edit) for routine, edits in proposal.edits.items() for edit in edits]

    def _fix(self, proposal: Proposal, words: ArgumentRenderer) -> Fix:
        files, obstacle = [], None
        try:
            if _spells_a_secret(proposal, words.redactor):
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
            "".join(
                diff(each, os.path.relpath(each.before.path, self._folder), words.redactor) for each in files
            ),
            obstacle,
        )


def _spells_a_secret(proposal: Proposal, redactor: Redactor) -> bool:
    """A condition or a step that is taken from elsewhere can hold one, or what was calculated from one."""
    return any(
        _is_revealing(routine, edit, redactor)
        for routine, edits in proposal.edits.items()
        for edit in edits
        if not isinstance(edit, Rename)
    )


def _is_revealing(routine: Routine, edit: Insert | Put | Wrap, redactor: Redactor) -> bool:
    with suppress(LookupError):
        if isinstance(edit, Put):
            # A corrected name is one that the home has. Only a secret that the edit adds counts.
            old = {each for leaf in leaves(at(routine.config, edit.keys)) for each in _constants(leaf)}
            new = {each for leaf in leaves(edit.value) for each in _constants(leaf)}
            return any(map(redactor.label, new - old))
    return any(
        redactor.label(value) if last_name((*edit.keys, *path)) in _OWN_KEYS else redactor.would_reveal(value)
        for path, value in walk(edit.value)
        if isinstance(value, str | int | float) and not isinstance(value, bool)
    )


def _constants(value: Any) -> list[Any]:
    return literals(value) if is_template(value) else [value]

"""Turns a finding's verified proposals into fixes with a title, file changes and a diff."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..engine.config.jinja import is_template
from ..engine.config.walk import last_name, walk
from ..engine.edits.operations import Edit, Insert, Proposal, Put, Remove, Rename, Wrap, at
from ..engine.model.findings import Finding
from ..engine.model.home import Routine
from ..engine.model.messages import Text, listing, text
from ..redaction.patterns import leaves, literals
from ..redaction.redactor import Redactor
from ..render.message_arguments import ArgumentRenderer
from ..render.renderer import Renderer
from .yaml.diffs import diff
from .yaml.documents import FileChange, RefusedError
from .yaml.excerpts import Excerpt
from .yaml.rewriting import rewrite
from .yaml.source_positions import SourceFiles

if TYPE_CHECKING:
    from ..engine.fixer import Fixer

# The keys of a new condition whose values we make up ourselves.
_OWN_KEYS = ("alias", "condition", "enabled", "id", "mode", "weekday")


class Fix(NamedTuple):
    """A verified fix with its texts and file changes. Home Assistant has not validated it yet."""

    id: str
    """A hash of the edits and the edited routines, so that it changes whenever they do."""
    title: str
    description: str
    proposal: Proposal
    files: list[FileChange]
    diff: str
    obstacle: str | None
    """The reason why the fix cannot be written to the files, or None if it can."""

    def as_dict(self) -> dict[str, Any]:
        """Return the fix's id, title, description and diff for a response."""
        return {"id": self.id, "title": self.title, "description": self.description, "diff": self.diff}


class FixPlanner:
    """Builds the fixes for the findings of one home. Its methods block."""

    def __init__(
        self,
        fixer: Fixer,
        renderer: Renderer,
        written: Callable[[Routine], Any],
        folder: Path,
        excerpts: Mapping[str, Excerpt] | None = None,
    ) -> None:
        """`written` returns a routine's config with loader annotations. Diff paths start at `folder`.

        `excerpts` has, by a routine's key, the excerpt of its file that it was read from.
        """
        self.files, self._excerpts = SourceFiles(), excerpts or {}
        self._fixer, self._renderer, self._written, self._folder = fixer, renderer, written, folder

    def fixes(self, finding: Finding, *, only_certain: bool = False) -> list[Fix]:
        """Return a finding's fixes, best first. `only_certain` skips a finding that leaves a choice."""
        routines = finding.sources
        words = self._renderer.words(routines, self._fixer.report.called, finding)
        proposals = self._fixer.fixes(finding, words.plain, only_certain=only_certain)
        return [self._fix(each, words) for each in proposals]

    def edits(self, proposal: Proposal) -> list[tuple[Any, Edit]]:
        """Return a proposal's edits, each paired with its annotated configuration, for `rewrite`."""
        return [(self._written(routine), edit) for routine, edits in proposal.edits.items() for edit in edits]

    def _in_excerpts(self, proposal: Proposal) -> dict[FileChange, FileChange] | None:
        """Return each change of an excerpt with that of its file, or None if the excerpts do not suffice."""
        if any(each.key not in self._excerpts for each in proposal.edits):
            return None
        excerpts, found = {each.document: each for each in self._excerpts.values()}, {}
        try:
            changes = rewrite(SourceFiles(excerpts), self.edits(proposal))
        except RefusedError:
            return None
        for change in changes:
            whole = excerpts[change.before].in_the_whole_file(change) if change.before in excerpts else change
            if whole is None:
                return None
            found[change] = whole
        return found

    def _fix(self, proposal: Proposal, words: ArgumentRenderer) -> Fix:
        files: dict[FileChange, FileChange] = {}
        obstacle = None
        try:
            if _reveals_a_secret(proposal, words.redactor):
                raise RefusedError(text("fix_secret"))
            files = self._in_excerpts(proposal) or {
                each: each for each in rewrite(self.files, self.edits(proposal))
            }
        except RefusedError as error:
            obstacle = words.plain(error.reason)
        identity = repr([(routine.key, routine.config, edits) for routine, edits in proposal.edits.items()])
        details: tuple[Text, ...] = proposal.details
        fix_id = sha256(identity.encode()).hexdigest()[:16]
        title, description = words.plain(proposal.title), words.plain(listing(details, "space", len(details)))
        names = (os.path.relpath(each.before.path, self._folder) for each in files)
        diffs = (diff(each, name, words.redactor) for each, name in zip(files, names, strict=True))
        return Fix(fix_id, title, description, proposal, list(files.values()), "".join(diffs), obstacle)


def _reveals_a_secret(proposal: Proposal, redactor: Redactor) -> bool:
    """Whether a proposal would write out a secret or a value calculated from one, as a copied step can."""
    return any(
        _is_revealing(routine, edit, redactor)
        for routine, edits in proposal.edits.items()
        for edit in edits
        if not isinstance(edit, Rename | Remove)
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

"""Works out what replacing an entity or a device changes in each source, and whether that can be written."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from homeassistant.core import HomeAssistant

from ..engine.config.walk import Keys, last_name
from ..engine.model.home import OtherSource, Routine, Source
from ..engine.model.messages import NamedTarget, Text, text
from ..engine.references.index import ReferenceIndex
from ..engine.references.names import TEMPLATE_COMMENT
from ..engine.references.substitution import Substitution
from ..redaction.patterns import HIDDEN
from ..redaction.redactor import Redactor
from .reloading import EDITED_FILES, configs_in
from .yaml.documents import Document, FileChange, RefusedError, YamlNode
from .yaml.substituting import substituted


@dataclass
class SourceChange:
    """The change to one source. Its methods block."""

    source: Source
    before: Any
    """The source's own configuration. For a blueprint's instance, that is its inputs."""
    after: Any
    obstacle: Text | None = None
    """The reason why the change cannot be written, or None if it can."""

    @property
    def is_in_a_file(self) -> bool:
        """Whether Home Assistant reads the source from YAML."""
        return not isinstance(self.source, OtherSource) or self.source.storage == "yaml"

    def diff(self, redactor: Redactor) -> str:
        """Return the changed values as a diff, each under its path. No other value is shown."""
        name = redactor.name(self.source.name)
        lines = [f"--- {name}", f"+++ {name}"]
        for keys, old, new in _differences(self.before, self.after, ()):
            lines.append(f"@@ {'/'.join(redactor.name(str(key)) for key in keys)} @@")
            olds, news = (
                redactor.text(TEMPLATE_COMMENT.sub(f"{{# {HIDDEN} #}}", each)).splitlines()
                for each in (old, new)
            )
            lead = f"{redactor.name(str(last_name(keys)))}: " if keys and not olds[1:] else ""
            changed = [pair for pair in zip(olds, news, strict=False) if pair[0] != pair[1] or not olds[1:]]
            lines += (line for one, other in changed for line in (f"-{lead}{one}", f"+{lead}{other}"))
        return "".join(f"{line}\n" for line in lines)


def _differences(before: Any, after: Any, keys: Keys) -> Iterator[tuple[Keys, str, str]]:
    if isinstance(before, dict):
        for (old_key, old), (new_key, new) in zip(before.items(), after.items(), strict=True):
            if old_key != new_key:
                yield keys, old_key, new_key
            yield from _differences(old, new, (*keys, old_key))
    elif isinstance(before, (list, tuple)):
        for position, (old, new) in enumerate(zip(before, after, strict=True)):
            yield from _differences(old, new, (*keys, position))
    elif isinstance(before, str) and before != after:
        yield keys, before, after


def _changes_anything(substitution: Substitution, config: Any) -> bool:
    return any(_differences(config, substitution.data(config), ()))


def source_changes(index: ReferenceIndex, substitution: Substitution) -> list[SourceChange]:
    """Return a change for each source that names an old id, with the obstacles that its content shows."""
    changes = []
    for source in index.naming(*substitution.ids, *substitution.actions):
        inputs = source.inputs if isinstance(source, Routine) else None
        hard_coded = inputs and _is_in_the_blueprint(source, substitution)
        before = {"input": dict(inputs.given)} if inputs and not hard_coded else source.config
        change = SourceChange(source, before, substitution.data(before))
        if substitution.has_both(before):
            change.obstacle = text("replace_has_both")
        elif not _changes_anything(substitution, before):
            continue
        elif hard_coded:
            change.obstacle = text("replace_in_blueprint")
        elif substitution.lacks_device(source.config):
            change.obstacle = text("replace_no_device")
        elif isinstance(source, OtherSource) and source.entity_id:
            followers = index.followers([source.entity_id, *source.more_entities])
            if new := next((each for each in substitution.pairs.values() if each in followers), None):
                change.obstacle = text("replace_follows_itself", entity=NamedTarget(new))
        changes.append(change)
    return changes


def _is_in_the_blueprint(routine: Source, substitution: Substitution) -> bool:
    """Whether the blueprint's own text or one of its defaults names an old id."""
    assert isinstance(routine, Routine) and routine.inputs
    given = [keys for name in routine.inputs.given for keys in routine.inputs.uses.get(name, ())]
    places = (keys for keys, _, _ in _differences(routine.config, substitution.data(routine.config), ()))
    return any(all(keys[: len(each)] != each for each in given) for keys in places)


def file_changes(
    hass: HomeAssistant, changes: list[SourceChange], substitution: Substitution
) -> list[FileChange]:
    """Return the edits of the editor's files, and give the rest of the YAML its obstacle. This blocks."""
    found = []
    in_files = [each for each in changes if each.is_in_a_file and not each.obstacle]
    for change in in_files:
        change.obstacle = text("fix_elsewhere")
    for kind, name in EDITED_FILES.items():
        if own := [each for each in in_files if each.source.kind == kind]:
            try:
                found += _in_file(hass, Document.read(Path(hass.config.path(name))), own, substitution)
            except RefusedError as error:
                for change in own:
                    change.obstacle = error.reason
    return found


def _in_file(
    hass: HomeAssistant, document: Document, changes: list[SourceChange], substitution: Substitution
) -> list[FileChange]:
    kind, entries = changes[0].source.kind, _entries(document)
    nodes = {}
    for change in changes:
        name = change.source.config_id or (change.source.name if kind == "scene" else "")
        if name in entries:
            nodes[kind, name], change.obstacle = (change, entries[name]), None
        elif not name:
            change.obstacle = text("fix_without_id")
    before = configs_in(hass, document)
    # An entry can hold a secret or an include, and can share an anchor with one that must stay as it is.
    while nodes:
        edited = substituted(document, (node for _, node in nodes.values()), substitution)
        after = configs_in(hass, edited)
        unmended = [key for key in nodes if after.get(key) != substitution.data(before.get(key))]
        if not unmended:
            if any(after.get(key) != config for key, config in before.items() if key not in nodes):
                raise RefusedError(text("fix_shared"))
            return [FileChange(document, edited)]
        for key in unmended:
            nodes.pop(key)[0].obstacle = text("replace_not_written_there")
    return []


def _entries(document: Document) -> dict[Any, YamlNode]:
    """Return the automations and scenes of a file by their id or name, or its scripts by their key."""
    if document.root.kind == "mapping":
        return {key.value: value for key, value in document.root.entries}
    named = ((node.entry("id") or node.entry("name"), node) for node in reversed(document.root.items))
    return {entry[1].value: node for entry, node in named if entry}


def replaced[S: Source](source: S, substitution: Substitution) -> S:
    """Return an automation, a script or another source as it is after the replacement."""
    return replace(source, config=substitution.data(source.config))

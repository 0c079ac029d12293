"""Finds which values of a loaded configuration came from `!secret` or `!env_var`.

Home Assistant's loader notes on each text the file that it came from. Numbers and environment variables
get no note, and validation drops some. Such a value is secret if a file of its automation uses either
tag and none spells the value out. So nothing rests on `secrets.yaml` being readable, or unchanged.

A reload keeps an automation whose values are equal, with its old notes. So a text is also secret if it
equals a secret and no longer stands where its note says: it has been moved to `secrets.yaml`.
"""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
import os
from pathlib import Path
import re
from typing import Any, NamedTuple

from homeassistant.util.yaml import SECRET_YAML, load_yaml_dict

from ..engine.config.walk import containers
from ..engine.config.yaml_line_numbers import annotation
from ..engine.logic.value_sets import canonical, is_number
from .patterns import LabelledSecrets, leaves

_TAG = re.compile(r"""!(secret|env_var)\s+['"]?([^\s,'"\]}]+)(?=[ \t]*([^\r\n#]*))""")
_ANY_TAG = re.compile("!(secret|env_var|include|input)")
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?")
_UNNAMED = "!secret"

type _Labels = dict[Hashable, str]
type _Note = tuple[str, int]
"""The file and the line that a value was loaded from."""


class _File:
    def __init__(self, name: str, text: str | None) -> None:
        self._name, self.text = name, text
        self.tags: list[tuple[str, str, str]] = _TAG.findall(text or "")
        """The file's `!secret` and `!env_var` tags, each with its name and the rest of its line."""
        self.is_self_contained = text is not None and not _ANY_TAG.search(text)
        """Whether the file has no tag that takes a value from elsewhere, like one from the UI editor."""

    @cached_property
    def _numbers(self) -> set[float]:
        return set(map(float, _NUMBER.findall(self.text or "")))

    @cached_property
    def _untagged_lines(self) -> dict[int, str]:
        lines = enumerate((self.text or "").split("\n"), 1)
        return {number: line for number, line in lines if not _TAG.search(line)}

    @cached_property
    def secrets(self) -> dict[Any, Any]:
        """The names and values of a `secrets.yaml`, or nothing if the file is not valid."""
        # PyYAML raises errors of many kinds, as for an impossible date or `!!bool word`, and they quote it.
        with suppress(Exception):
            # The file is read again, because an error in parsing a string is logged with the secret's line.
            return load_yaml_dict(self._name)
        return {}

    def contains(self, value: Any) -> bool:
        return value in self._numbers if is_number(value) else str(value) in (self.text or "")

    def lacks(self, value: Any) -> bool:
        """Whether the file does not spell a value out. A quick text search mostly settles that."""
        return str(value) not in (self.text or "") or not self.contains(value)

    def spells_out(self, value: Any, line: int) -> bool:
        return str(value) in self._untagged_lines.get(line, "")


class _FileSecrets(NamedTuple):
    """What a configuration file, read together with `secrets.yaml`, says about secret values."""

    tags: list[tuple[str, str, str]]
    used: _Labels
    """The values that the file's tags resolve to."""
    absent: _Labels
    """The values in `secrets.yaml` that the file does not contain."""


class Origins:
    """Finds the `!secret` and `!env_var` values of a running instance. Its methods block."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._files: dict[str, _File] = {}
        self._file_secrets: dict[str, _FileSecrets] = {}

    def __call__(self, config: Any) -> LabelledSecrets:
        """Return each secret value in a configuration with its tag, such as `!secret pin`, if known."""
        # A key's annotation names the file even where every value is a secret.
        keys = config if isinstance(config, dict) else ()
        names = {found[0] for key in keys if (found := annotation(key))}
        if names and all(self._file(n).is_self_contained and not self._secrets_of(n).absent for n in names):
            return []
        secret, unnoted = [], []
        for value, note in _with_notes(config):
            if note is None:
                unnoted.append(value)
            elif note[0].endswith(SECRET_YAML):
                secret.append(value)
            else:
                names.add(note[0])
                if self._has_moved(value, *note):
                    secret.append(value)
        files = [self._file(name) for name in names]
        labels = {value: label for name in names for value, label in self._secrets_of(name).used.items()}
        absent = {value: label for name in names for value, label in self._secrets_of(name).absent.items()}
        if any(file.tags or file.text is None for file in files):
            secret += [v for v in unnoted if canonical(v) in labels or not any(f.contains(v) for f in files)]
        elif absent:
            secret += [v for v in unnoted if canonical(v) in absent and not any(f.contains(v) for f in files)]
        labels = absent | labels
        return [(value, labels.get(canonical(value), _UNNAMED)) for value in secret]

    def refresh(self) -> bool:
        """Read the files again, and return whether a value that is loaded may have become a secret."""
        texts = {name: _read(name) for name in self._files}
        changed = {name for name, text in texts.items() if text != self._files[name].text}
        self._files |= {name: _File(name, texts[name]) for name in changed}
        affects_all = any(name.endswith(SECRET_YAML) for name in changed)
        affected = [name for name in self._file_secrets if affects_all or name in changed]
        before = [self._file_secrets.pop(name) for name in affected]
        return before != [self._secrets_of(name) for name in affected]

    def moved(self, texts: list[str]) -> set[str]:
        """Read the files again, and return the texts that were moved to `secrets.yaml` after loading."""
        self.refresh()
        notes = {text: note for text in texts if (note := annotation(text))}
        folders = map(os.path.dirname, {name for name, _ in notes.values()})
        # Only the few texts that equal a secret need their own file to be read.
        values = [value for each in set(folders) for table in self._tables(each) for value in table.values()]
        return {text for text in notes.keys() & map(str, values) if self._has_moved(text, *notes[text])}

    def _has_moved(self, value: Any, name: str, line: int) -> bool:
        """Whether a value that was loaded from a file as plain text has become a secret since."""
        _, used, absent = self._secrets_of(name)
        if used and canonical(value) in used:
            return not self._file(name).spells_out(value, line)
        return bool(absent) and canonical(value) in absent and not self._file(name).contains(value)

    def _file(self, name: str) -> _File:
        if name not in self._files:
            self._files[name] = _File(name, _read(name))
        return self._files[name]

    def _tables(self, folder: str) -> list[dict[Any, Any]]:
        """Return the contents of each `secrets.yaml` that the files in a folder can use, nearest first."""
        folders = [
            each for each in (Path(folder), *Path(folder).parents) if each.is_relative_to(self._folder)
        ]
        return [self._file(str(each / SECRET_YAML)).secrets for each in folders]

    def _secrets_of(self, name: str) -> _FileSecrets:
        if name not in self._file_secrets:
            file, tables = self._file(name), self._tables(os.path.dirname(name))
            absent: _Labels = {
                canonical(part): f"!secret {key}"
                for table in tables
                for key, value in table.items()
                for part in secret_parts(value)
                if file.lacks(part)
            }
            self._file_secrets[name] = _FileSecrets(file.tags, _labels(file, tables), absent)
        return self._file_secrets[name]


def _read(name: str) -> str | None:
    try:
        return Path(name).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return None


def _labels(file: _File, secrets: list[dict[Any, Any]]) -> _Labels:
    """Return the tag text for each value that a file's `!secret` and `!env_var` tags now resolve to."""
    labels: _Labels = {}
    for tag, key, rest in file.tags:
        tables = [os.environ] if tag == "env_var" else secrets
        value = next((table[key] for table in tables if key in table), None)
        # A variable's default ends with its line or, between brackets, at the next sign.
        defaults = {rest, re.split(r"[,\]}]", rest)[0]} if tag == "env_var" else ()
        cleaned = (" ".join(each.split()).rstrip("'\"") for each in defaults)
        values = [*secret_parts(value), *filter(None, cleaned)]
        labels |= {canonical(each): f"!{tag} {key}" for each in values}
    return labels


class RecordedOrigins:
    """Finds the secrets in configuration that we load ourselves, by recording each look-up."""

    def __init__(self) -> None:
        self._labels: dict[Hashable, tuple[Any, str]] = {}

    def __call__(self, config: Any) -> LabelledSecrets:
        """Return each recorded secret that a configuration holds, with the tag that it was written as."""
        if not self._labels:
            return []
        # A key counts only as that of a secret mapping, or a secret such as "state" would be everywhere.
        mappings = (each for each in containers(config) if isinstance(each, dict))
        secret = (each for each in mappings if all(canonical(key) in self._labels for key in each))
        keys = [key for each in secret for key in each]
        return list(filter(None, (self._labels.get(canonical(each)) for each in (*leaves(config), *keys))))

    @property
    def labelled(self) -> LabelledSecrets:
        """All recorded secrets, each with the tag that it was written as."""
        return list(self._labels.values())

    def add(self, written: str, value: Any) -> None:
        """Record a value that was looked up, with the way it was written, such as `!secret alarm_code`."""
        self._labels |= {canonical(each): (each, written) for each in secret_parts(value)}

    def narrow_to(self, config: Any) -> None:
        """Forget the secrets that this configuration does not hold, which only other integrations use."""
        self._labels = {canonical(value): (value, written) for value, written in self(config)}


def secret_parts(value: Any) -> list[Any]:
    """Return the keys and scalar values that make up one secret."""
    parts = ([*each, *each.values()] if isinstance(each, dict) else each for each in containers([value]))
    return [part for each in parts for part in each if _is_scalar(part)]


def _with_notes(config: Any) -> Iterator[tuple[Any, _Note | None]]:
    """Yield each scalar with its note. All in a secret list or mapping is secret, even the keys."""
    inside = containers([config])
    mappings = [each for each in inside if isinstance(each, dict)]
    lists = [each for each in inside if not isinstance(each, dict)]
    # Plain lists and mappings carry no note.
    values = [each for each in chain(*map(dict.values, mappings), *lists) if type(each) not in (dict, list)]
    for item in _distinct(values):
        note = annotation(item)
        if _is_scalar(item):
            yield item, note
        elif note and note[0].endswith(SECRET_YAML):
            yield from ((part, note) for part in secret_parts(item))
    for key in filter(_is_scalar, _distinct([*chain(*mappings)])):
        # A blueprint rebuilds mappings. Their keys keep their notes, unless they are numbers.
        if (note := annotation(key)) or not isinstance(key, str):
            yield key, note


def _distinct(values: list[Any]) -> Iterable[Any]:
    """Return each object once. YAML anchors repeat a few thousands of times in a large blueprint."""
    return dict(zip(map(id, values), values, strict=True)).values()


def _is_scalar(value: Any) -> bool:
    return value is not None and not isinstance(value, (bool, dict, list, tuple))

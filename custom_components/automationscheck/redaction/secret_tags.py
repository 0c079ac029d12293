"""Finds which values of a loaded configuration came from `!secret` or `!env_var`.

Home Assistant's loader notes on each text the file that it came from. Numbers and environment variables
get no note, and validation drops some. Such a value is secret if a file of its automation uses either
tag and none spells the value out. So nothing rests on `secrets.yaml` being readable, or unchanged.
"""

from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
import os
from pathlib import Path
import re
from typing import Any

from homeassistant.exceptions import HomeAssistantError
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


class _File:
    def __init__(self, path: Path) -> None:
        try:
            self.text: str | None = path.read_text(encoding="utf-8", errors="replace")
        except OSError:
            self.text = None
        self.tags: list[tuple[str, str, str]] = _TAG.findall(self.text or "")
        """The file's `!secret` and `!env_var` tags, each with its name and the rest of its line."""
        self.is_self_contained = self.text is not None and not _ANY_TAG.search(self.text)
        """Whether the file has no tag that takes a value from elsewhere, like one from the UI editor."""

    @cached_property
    def _numbers(self) -> set[float]:
        return set(map(float, _NUMBER.findall(self.text or "")))

    def contains(self, value: Any) -> bool:
        return value in self._numbers if is_number(value) else str(value) in (self.text or "")


class Origins:
    """Finds the `!secret` and `!env_var` values of a running instance. It reads each file once and blocks."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._files: dict[str, _File] = {}
        self._secrets: dict[Path, dict[str, Any]] = {}
        self._labelled: dict[str, _Labels] = {}

    def __call__(self, config: Any) -> LabelledSecrets:
        """Return each secret value in a configuration with its tag, such as `!secret pin`, if known."""
        # A key's annotation names the file even where every value is a secret.
        keys = config if isinstance(config, dict) else ()
        names = {found[0] for key in keys if (found := annotation(key))}
        if names and all(self._file(name).is_self_contained for name in names):
            return []
        secret, unnoted = [], []
        for value, file in _with_files(config):
            if file is None:
                unnoted.append(value)
            elif file.endswith(SECRET_YAML):
                secret.append(value)
            else:
                names.add(file)
        if not secret and not unnoted:
            return []
        files = [self._file(name) for name in names]
        labels = {value: label for name in names for value, label in self._labels(name).items()}
        if any(file.tags or file.text is None for file in files):
            secret += [v for v in unnoted if canonical(v) in labels or not any(f.contains(v) for f in files)]
        return [(value, labels.get(canonical(value), _UNNAMED)) for value in secret]

    def _file(self, name: str) -> _File:
        if name not in self._files:
            self._files[name] = _File(Path(name))
        return self._files[name]

    def _labels(self, name: str) -> _Labels:
        """Return the tag text for each value that a file's `!secret` and `!env_var` tags now resolve to."""
        if name in self._labelled:
            return self._labelled[name]
        folders = [folder for folder in Path(name).parents if folder.is_relative_to(self._folder)]
        labels = self._labelled[name] = {}
        for tag, key, rest in self._file(name).tags:
            tables = [os.environ] if tag == "env_var" else map(self._secrets_in, folders)
            value = next((table[key] for table in tables if key in table), None)
            # A variable's default ends with its line or, between brackets, at the next sign.
            defaults = {rest, re.split(r"[,\]}]", rest)[0]} if tag == "env_var" else ()
            cleaned = (" ".join(each.split()).rstrip("'\"") for each in defaults)
            values = [*secret_parts(value), *filter(None, cleaned)]
            labels |= {canonical(each): f"!{tag} {key}" for each in values}
        return labels

    def _secrets_in(self, folder: Path) -> dict[str, Any]:
        if folder not in self._secrets:
            self._secrets[folder] = {}
            # PyYAML raises ValueError for an impossible date.
            with suppress(OSError, HomeAssistantError, ValueError):
                self._secrets[folder] = load_yaml_dict(folder / SECRET_YAML)
        return self._secrets[folder]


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


def _with_files(config: Any) -> Iterator[tuple[Any, str | None]]:
    """Yield each scalar with its source file. All in a secret list or mapping is secret, even the keys."""
    inside = containers([config])
    mappings = [each for each in inside if isinstance(each, dict)]
    lists = [each for each in inside if not isinstance(each, dict)]
    # Plain lists and mappings carry no note.
    values = [each for each in chain(*map(dict.values, mappings), *lists) if type(each) not in (dict, list)]
    for item in _distinct(values):
        file = found[0] if (found := annotation(item)) else None
        if _is_scalar(item):
            yield item, file
        elif file and file.endswith(SECRET_YAML):
            yield from ((part, file) for part in secret_parts(item))
    for key in filter(_is_scalar, _distinct([*chain(*mappings)])):
        # A blueprint rebuilds mappings. Their keys keep their notes, unless they are numbers.
        if (found := annotation(key)) or not isinstance(key, str):
            yield key, found[0] if found else None


def _distinct(values: list[Any]) -> Iterable[Any]:
    """Return each object once. YAML anchors repeat a few thousands of times in a large blueprint."""
    return dict(zip(map(id, values), values, strict=True)).values()


def _is_scalar(value: Any) -> bool:
    return value is not None and not isinstance(value, (bool, dict, list, tuple))

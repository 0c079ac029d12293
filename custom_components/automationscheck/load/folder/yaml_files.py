"""Reads YAML with Home Assistant's loader, going on where a file or a secret is missing."""

from collections.abc import Callable
from functools import partial
import os
from pathlib import Path
from typing import Any, NamedTuple

from annotatedyaml import YAMLException
from annotatedyaml.loader import LoaderType, Secrets, load_yaml
from homeassistant.util.yaml import SECRET_YAML
import yaml

from ...engine.model.messages import Text, quoted, text
from ...redaction.secret_tags import RecordedOrigins
from ..ha_internals.yaml_hooks import intercepted_yaml, yaml_constructor
from .file_positions import FilePosition
from .notices import CannotRunError, Notice
from .read_errors import unreadable
from .yaml_values import Placeholder

MAX_FILE_BYTES = 10_000_000
MAX_FILES = 10_000
MAX_VALUES = 2_000_000
MAX_DEPTH = 100
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
_DATE_TAG = "tag:yaml.org,2002:timestamp"
_MAPPING_TAG = "tag:yaml.org,2002:map"

type _Constructor = Callable[[LoaderType, yaml.Node], Any]

_FOLDER_TAGS = tuple(f"!include_dir_{kind}" for kind in ("list", "merge_list", "named", "merge_named"))


class MissingPart(NamedTuple):
    """A secret or an included file that is missing, which stops Home Assistant from loading anything."""

    place: FilePosition
    name: str
    """The secret's key, or the file's path as it is written."""
    reason: Text
    notice: str
    """The notice to print instead of a finding if the folder is only a partial checkout."""


class RepeatedKey(NamedTuple):
    """A key that a mapping has twice with different values. Home Assistant keeps only the later one."""

    place: FilePosition
    name: str
    reason: Text
    owner: Any
    """The mapping as it was loaded."""


class YamlReader:
    """Reads the YAML files of one check, and collects notices, secrets and missing parts on the way."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []
        self.secrets = RecordedOrigins()
        self.incomplete = False
        """Whether a part of the configuration that the checks need is missing or was left out."""
        self.stand_ins: list[Any] = []
        """The values that were read in place of included files and folders that are missing."""
        self.missing: list[MissingPart] = []
        self.repeated: list[RepeatedKey] = []
        self.has_secrets = False
        """Whether there is a `secrets.yaml`. A folder without any is taken for a partial checkout."""
        self.files: dict[Path, None] = {}
        """The files that were read, each once, with links resolved."""
        self._noted: set[str] = set()
        self._open: list[str] = []
        self._files = 0

    def note(self, place: FilePosition | None, notice: str) -> None:
        """Record a notice, unless one with the same text has been recorded already."""
        if notice not in self._noted:
            self._noted.add(notice)
            self.notices.append(Notice(place, notice))

    def read(self, path: Path, secrets: Secrets | None = None) -> Any:
        """Return the content of a YAML file, with its includes and secrets resolved."""
        wrappers = {"!include": self._include, "!env_var": self._variable, _MAPPING_TAG: self._mapping}
        wrappers |= dict.fromkeys(_FOLDER_TAGS, self._folder)
        tags: dict[str, _Constructor] = {"!secret": self._secret, _DATE_TAG: _date}
        tags |= {tag: partial(wrapper, yaml_constructor(tag)) for tag, wrapper in wrappers.items()}
        with intercepted_yaml(self._load, tags):
            try:
                content = self._load(str(path), secrets)
            except FileNotFoundError as err:
                raise CannotRunError(FilePosition.at(path), "no such file or folder") from err
        refuse_oversized(content, FilePosition.at(path))
        return content

    def _load(self, name: str, secrets: Secrets | None = None) -> Any:
        place, real = FilePosition.at(name), os.path.realpath(name)
        self._files += 1
        if real in self._open:
            including = FilePosition.at(self._open[-1])
            raise CannotRunError(including, f"the includes go round in a circle, back to {place}")
        if self._files > MAX_FILES:
            raise CannotRunError(place, f"more than {MAX_FILES:,} files are included, which is the limit")
        if os.path.isfile(name) and os.path.getsize(name) > MAX_FILE_BYTES:
            raise CannotRunError(place, f"the file is over the limit of {MAX_FILE_BYTES // 1_000_000} MB")
        self._open.append(real)
        try:
            content = load_yaml(name, secrets)
        except FileNotFoundError as err:
            if os.path.islink(name):
                raise CannotRunError(place, "the link leads nowhere") from err
            raise
        except RecursionError as err:
            raise CannotRunError(place, _TOO_DEEP) from err
        except (YAMLException, ValueError) as err:
            raise unreadable(Path(name), err) from err
        finally:
            self._open.pop()
        self.files[Path(real)] = None
        self.has_secrets |= os.path.basename(name) == SECRET_YAML
        return content

    def _placeholder(
        self, loader: LoaderType, node: yaml.Node, notice: str, reason: Text | None = None
    ) -> Placeholder:
        """Record a missing value and return its placeholder. With a `reason`, it stops Home Assistant too."""
        if reason is None:
            self.note(_place(loader, node), notice)
        elif all(each.notice != notice for each in self.missing):
            self.missing.append(MissingPart(_place(loader, node), node.value, reason, notice))
        return Placeholder(f"{node.tag} {node.value}")

    def _mapping(self, construct: _Constructor, loader: LoaderType, node: yaml.Node) -> Any:
        # Constructing adds the keys that are merged in with "<<", which are there to be overridden.
        written = [
            (key, value)
            for key, value in node.value
            if isinstance(key, yaml.ScalarNode) and key.value != "<<"
        ]
        content = construct(loader, node)
        last = {key.value: (key, value) for key, value in written}
        for key, value in written if len(last) < len(written) else ():
            later, kept = last[key.value]
            if loader.construct_object(value) != loader.construct_object(kept):
                lines = {"first": key.start_mark.line + 1, "second": later.start_mark.line + 1}
                reason = text("repeated_key", name=quoted(key.value), **lines)
                self.repeated.append(RepeatedKey(_place(loader, key), key.value, reason, content))
        return content

    def _include(self, construct: _Constructor, loader: LoaderType, node: yaml.Node) -> Any:
        if (target := _target(loader, node)).is_file():
            return construct(loader, node)
        notice = f"the included file {FilePosition.at(target)} is missing"
        self.stand_ins.append(self._placeholder(loader, node, notice, text("missing_file", path=node.value)))
        return self.stand_ins[-1]

    def _folder(self, construct: _Constructor, loader: LoaderType, node: yaml.Node) -> Any:
        if (target := _target(loader, node)).is_dir():
            return construct(loader, node)
        self.note(_place(loader, node), f"the included folder {FilePosition.at(target)} is missing")
        self.stand_ins.append(construct(loader, node))
        return self.stand_ins[-1]

    def _secret(self, loader: LoaderType, node: yaml.Node) -> Any:
        name = _argument(loader, node)
        if loader.secrets is None:
            raise CannotRunError(_place(loader, node), "Home Assistant allows no !secret in this file")
        try:
            value = loader.secrets.get(loader.get_name, name)
        except YAMLException:
            reason = text("missing_secret", name=name)
            return self._placeholder(loader, node, f"the secret {name} is missing", reason)
        self.secrets.add(f"!secret {name}", value)
        return value

    def _variable(self, construct: _Constructor, loader: LoaderType, node: yaml.Node) -> Any:
        name = _argument(loader, node).split()[0]
        try:
            value = construct(loader, node)
        except YAMLException:
            # It may well be set where Home Assistant runs, so this is only a notice.
            return self._placeholder(loader, node, f"the environment variable {name} is not set")
        self.secrets.add(f"!env_var {name}", value)
        return value


def refuse_oversized(content: Any, place: FilePosition | None) -> None:
    """Raise `CannotRunError` if content is too large or deep once anchors and inputs are expanded."""
    sizes: dict[int, tuple[int, int]] = {}

    def measure(value: dict[Any, Any] | list[Any], level: int) -> tuple[int, int]:
        if level > MAX_DEPTH:
            return 0, level
        if id(value) not in sizes:
            size, depth = len(value), 0
            for item in value.values() if isinstance(value, dict) else value:
                if isinstance(item, (dict, list)):
                    inner = measure(item, level + 1)
                    size, depth = size + inner[0], max(depth, inner[1])
            sizes[id(value)] = size, depth + 1
        return sizes[id(value)]

    size, depth = measure([content], 0)
    if depth > MAX_DEPTH:
        raise CannotRunError(place, _TOO_DEEP)
    if size > MAX_VALUES:
        problem = f"with its anchors and includes it holds over {MAX_VALUES:,} values, the limit"
        raise CannotRunError(place, problem)


def _date(loader: LoaderType, node: Any) -> Any:
    """Construct a YAML date. An impossible date is reported with its line, which YAML's own error lacks."""
    try:
        return loader.construct_yaml_timestamp(node)
    except ValueError as err:
        problem = "invalid YAML: there is no such date; put it in quotes"
        raise CannotRunError(_place(loader, node), problem) from err


def _place(loader: LoaderType, node: yaml.Node) -> FilePosition:
    return FilePosition.at(loader.get_name, node.start_mark.line + 1)


def _argument(loader: LoaderType, node: yaml.Node) -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        raise CannotRunError(_place(loader, node), f"{node.tag} needs a name after it")
    return node.value


def _target(loader: LoaderType, node: yaml.Node) -> Path:
    return Path(loader.get_name).parent / _argument(loader, node)

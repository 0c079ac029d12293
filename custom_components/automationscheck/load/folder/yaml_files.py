"""Reads YAML with Home Assistant's loader, going on where a file or a secret is missing."""

from collections.abc import Callable
import os
from pathlib import Path
from typing import Any, NamedTuple

from annotatedyaml import YAMLException
from annotatedyaml.loader import LoaderType, Secrets, load_yaml
from homeassistant.util.yaml import SECRET_YAML
import yaml

from ...engine.model.messages import Text, text
from ...redaction.origins import RecordedOrigins
from ..ha_internals.yaml_hooks import intercepted_yaml, yaml_constructor
from .notices import CannotRunError, FilePosition, Notice
from .read_errors import unreadable
from .yaml_values import Placeholder

MAX_FILE_BYTES = 10_000_000
MAX_FILES = 10_000
MAX_VALUES = 2_000_000
MAX_DEPTH = 100
_TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
_DATE_TAG = "tag:yaml.org,2002:timestamp"

type _Constructor = Callable[[LoaderType, yaml.Node], Any]

_FOLDER_TAGS = (
    "!include_dir_list",
    "!include_dir_merge_list",
    "!include_dir_named",
    "!include_dir_merge_named",
)


class MissingPart(NamedTuple):
    """A secret or an included file that is not there, so that Home Assistant loads nothing."""

    place: FilePosition
    name: str
    """The secret's key, or the file as it is written."""
    reason: Text
    notice: str
    """What to say instead if the folder is only a partial checkout."""


class YamlReader:
    """Reads the files of one check, and collects what there is to say about them."""

    def __init__(self) -> None:
        self.notices: list[Notice] = []
        self.secrets = RecordedOrigins()
        self.incomplete = False
        """Whether a part of the configuration is missing or was left out."""
        self.missing: list[MissingPart] = []
        self.has_secrets = False
        """Whether there is a `secrets.yaml`. A folder without any is taken for a partial checkout."""
        self._said: set[str] = set()
        self._open: list[str] = []
        self._files = 0

    def note(self, place: FilePosition | None, notice: str) -> None:
        """Say something once, at the first place that it concerns."""
        if notice not in self._said:
            self._said.add(notice)
            self.notices.append(Notice(place, notice))

    def read(self, path: Path, secrets: Secrets | None = None) -> Any:
        """A file's content, with all that it includes."""
        tags = {
            "!include": self._include(yaml_constructor("!include")),
            "!secret": self._secret,
            _DATE_TAG: _date,
            "!env_var": self._variable(yaml_constructor("!env_var")),
        } | {tag: self._folder(yaml_constructor(tag)) for tag in _FOLDER_TAGS}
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
            raise CannotRunError(
                FilePosition.at(self._open[-1]), f"the includes go round in a circle, back to {place}"
            )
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
        self.has_secrets |= os.path.basename(name) == SECRET_YAML
        return content

    def _stand_in(
        self, loader: LoaderType, node: yaml.Node, notice: str, reason: Text | None = None
    ) -> Placeholder:
        """With a `reason`, it stops Home Assistant too. An environment variable may well be set there."""
        if reason is None:
            self.note(_place(loader, node), notice)
        elif all(each.notice != notice for each in self.missing):
            self.missing.append(MissingPart(_place(loader, node), node.value, reason, notice))
        return Placeholder(f"{node.tag} {node.value}")

    def _include(self, construct: _Constructor) -> _Constructor:
        def include(loader: LoaderType, node: yaml.Node) -> Any:
            if (target := _target(loader, node)).is_file():
                return construct(loader, node)
            self.incomplete = True
            reason = text("missing_file", path=node.value)
            return self._stand_in(
                loader, node, f"the included file {FilePosition.at(target)} is missing", reason
            )

        return include

    def _folder(self, construct: _Constructor) -> _Constructor:
        def include(loader: LoaderType, node: yaml.Node) -> Any:
            if not (target := _target(loader, node)).is_dir():
                self.incomplete = True
                self.note(_place(loader, node), f"the included folder {FilePosition.at(target)} is missing")
            return construct(loader, node)

        return include

    def _secret(self, loader: LoaderType, node: yaml.Node) -> Any:
        name = _argument(loader, node)
        if loader.secrets is None:
            raise CannotRunError(_place(loader, node), "Home Assistant allows no !secret in this file")
        try:
            value = loader.secrets.get(loader.get_name, name)
        except YAMLException:
            return self._stand_in(
                loader, node, f"the secret {name} is missing", text("missing_secret", name=name)
            )
        self.secrets.add(f"!secret {name}", value)
        return value

    def _variable(self, construct: _Constructor) -> _Constructor:
        def variable(loader: LoaderType, node: yaml.Node) -> Any:
            name = _argument(loader, node).split()[0]
            try:
                value = construct(loader, node)
            except YAMLException:
                return self._stand_in(loader, node, f"the environment variable {name} is not set")
            self.secrets.add(f"!env_var {name}", value)
            return value

        return variable


def refuse_oversized(content: Any, place: FilePosition | None) -> None:
    """Anchors and blueprint inputs can make a small file stand for more than can be walked."""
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
        raise CannotRunError(
            place, f"with its anchors and includes it holds over {MAX_VALUES:,} values, the limit"
        )


def _date(loader: LoaderType, node: Any) -> Any:
    """YAML's own error for an impossible date names no line."""
    try:
        return loader.construct_yaml_timestamp(node)
    except ValueError as err:
        raise CannotRunError(
            _place(loader, node), "invalid YAML: there is no such date; put it in quotes"
        ) from err


def _place(loader: LoaderType, node: yaml.Node) -> FilePosition:
    return FilePosition.at(loader.get_name, node.start_mark.line + 1)


def _argument(loader: LoaderType, node: yaml.Node) -> str:
    if not isinstance(node.value, str) or not node.value.strip():
        raise CannotRunError(_place(loader, node), f"{node.tag} needs a name after it")
    return node.value


def _target(loader: LoaderType, node: yaml.Node) -> Path:
    return Path(loader.get_name).parent / _argument(loader, node)

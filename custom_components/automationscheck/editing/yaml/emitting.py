"""Writes values as YAML text, in the style of the file that they go into."""

import re
import sys
from typing import Any

import yaml

_TIME = re.compile(r"\d+(:\d+)+")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def choose_scalar_style(self) -> str:
        """Prefer double quotes, since templates mostly use single quotes themselves."""
        style: str = super().choose_scalar_style()
        value = getattr(self.event, "value", "")
        # Most times of day would be numbers without them, so all get them.
        return '"' if (style == "'" and '"' not in value) or _TIME.fullmatch(value) else style


class _Indenting(_Dumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


# The loader gives subclasses, which note their file and line.
for _kind, _represent in (
    (str, lambda d, v: d.represent_str(str(v))),
    (list, _Dumper.represent_list),
    (dict, _Dumper.represent_dict),
):
    _Dumper.add_multi_representer(_kind, _represent)


def _dump(value: Any, dumper: type[_Dumper], *, flow: bool) -> str:
    text: str = yaml.dump(
        value, Dumper=dumper, default_flow_style=flow, sort_keys=False, allow_unicode=True, width=sys.maxsize
    )
    return text.rstrip("\n")


def inline(value: Any) -> str:
    """Return a value as one line of YAML that is safe inside flow brackets."""
    return _dump([value], _Dumper, flow=True)[1:-1]


def block(value: Any, *, indents_lists: bool) -> list[str]:
    """Return a value as the lines of block-style YAML."""
    return _dump(value, _Indenting if indents_lists else _Dumper, flow=False).split("\n")

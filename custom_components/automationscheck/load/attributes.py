"""Works out all attributes that a helper or a template sensor can ever have."""

from collections.abc import Iterable, Mapping
from enum import EnumType
from functools import cache
from importlib import import_module
import sys
from typing import Any

HELPERS = frozenset(
    {"counter", "input_boolean", "input_datetime", "input_number", "input_select", "input_text", "timer"}
)
"""The helpers that have only the attributes which Home Assistant gives them."""


def helper_attributes(domain: str, present: Iterable[str]) -> frozenset[str] | None:
    """Return all attributes of a helper, or None for any other entity. `customize` adds to `present`."""
    return standard_attributes(domain).union(present) if domain in HELPERS else None


def template_attributes(domain: str, defined: Any, present: Iterable[str]) -> frozenset[str] | None:
    """Return all attributes of a template sensor, or None if one template computes even their names."""
    if domain not in ("binary_sensor", "sensor") or not isinstance(defined or {}, Mapping):
        return None
    return standard_attributes(domain).union(map(str, defined or ()), present)


@cache
def standard_attributes(domain: str) -> frozenset[str]:
    """Return the attributes that Home Assistant declares for a domain. An `input_number` is a number too."""
    domains = {domain, domain.removeprefix("input_")} - {"boolean"}
    packages = ["homeassistant", *(f"homeassistant.components.{each}" for each in domains)]
    modules = [import_module(each) for each in packages]
    modules += filter(None, (sys.modules.get(f"{each}.const") for each in packages))
    return frozenset(
        str(declared[member])
        for module in modules
        for name, declared in vars(module).items()
        if name.endswith("Attribute") and isinstance(declared, EnumType)
        for member in declared.__members__
    )

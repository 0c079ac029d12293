"""Reads the file and line that Home Assistant's YAML loader notes on texts, lists and mappings."""

from typing import Any


def annotation(value: object) -> tuple[str, int] | None:
    """Return the file and line from which a YAML value was loaded, or None if they are not known."""
    line = getattr(value, "__line__", None)
    return (value.__config_file__, line) if isinstance(line, int) else None  # type: ignore[attr-defined]


def is_secret(config: Any, name: str) -> bool:
    """Whether a key's text comes from `!secret` or `!env_var`, and so not from the key's own file."""
    key = next((each for each in config if each == name), None) if isinstance(config, dict) else None
    if (at_key := annotation(key)) is None:
        return False
    return (at_value := annotation(config[key])) is None or at_value[0] != at_key[0]

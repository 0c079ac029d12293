"""Levels such as a brightness or a position."""

from ..logic.values import is_number

_FULL_SCALE = {"brightness": 255, "current_position": 100, "percentage": 100, "volume_level": 1}
_SLIGHT = 0.03


def too_close(attribute: str, first: object, second: object) -> bool:
    """Whether nobody could tell two levels apart."""
    full = _FULL_SCALE.get(attribute)
    return bool(full and is_number(first) and is_number(second) and abs(first - second) < _SLIGHT * full)

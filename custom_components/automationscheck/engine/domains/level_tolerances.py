"""Compares levels such as a brightness or a position, allowing for rounding and small differences."""

from ..logic.value_sets import is_number

_FULL_SCALE = {"brightness": 255, "current_position": 100, "percentage": 100, "volume_level": 1}
_SLIGHT = 0.03
# A device that counts in per cent rounds a brightness by up to this much.
_ROUNDING = 0.01


def is_on_the_way(attribute: str, old: object, new: object, asked: object) -> bool:
    """Whether a setting has reached what was asked for, or has moved towards it."""
    if not (is_number(new) and is_number(asked)):
        return new == asked
    low, high = sorted((asked, old if is_number(old) else asked))
    slack = _ROUNDING * _FULL_SCALE.get(attribute, abs(asked))
    return low - slack <= new <= high + slack


def too_close(attribute: str, first: object, second: object) -> bool:
    """Whether two levels are so close that nobody could tell them apart."""
    full = _FULL_SCALE.get(attribute)
    return bool(full and is_number(first) and is_number(second) and abs(first - second) < _SLIGHT * full)

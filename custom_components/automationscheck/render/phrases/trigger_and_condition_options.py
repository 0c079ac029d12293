"""Describes the settings that triggers and conditions share: bounds, weekdays, sun offsets, thresholds."""

from typing import Any, NamedTuple

from homeassistant.core import valid_entity_id

from ...engine.config.tree_nodes import Config, as_list
from ...engine.logic.formulas import Var
from ...engine.model.messages import Argument, Duration, Listing, NamedTarget, Text, Value, listing, text

_WEEK = 7


class PublicText(NamedTuple):
    """A text that anyone may read, unless it is a secret."""

    text: str


class RawOrWorded(NamedTuple):
    """A message argument in two forms: `shown` for people, and `raw` for the public JSON keys."""

    shown: Argument
    raw: Argument


def value_or_entity(var: Var, value: Any, *, bound: bool = False) -> Argument:
    """Describe a bound or state, which is either a constant or the id of the entity that holds it."""
    is_entity = isinstance(value, str) and value[:1].isalpha() and valid_entity_id(value)
    return RawOrWorded(NamedTarget(value), PublicText(value)) if is_entity else Value(var, value, bound=bound)


def bounds(var: Var, settings: Config) -> Listing:
    """Describe the `above` and `below` settings, as in "above 18 °C and below 21 °C"."""
    given = (key for key in ("above", "below") if settings.get(key) is not None)
    return listing(text(key, value=value_or_entity(var, settings[key], bound=True)) for key in given)


def weekdays(days: Any) -> Listing:
    """List days of the week, as in "Monday or Tuesday"."""
    names = (RawOrWorded(text(f"weekday_{day}"), PublicText(day.title())) for day in as_list(days))
    return listing(names, "or", _WEEK)


def sun_event(event: str, offset: float) -> Text:
    """Describe sunrise or sunset with an offset, as in "20 minutes before sunrise"."""
    if not offset:
        return text(event)
    length = RawOrWorded(Duration(abs(offset)), f"{abs(offset) / 60:g} minutes")
    return text("offset_before" if offset < 0 else "offset_after", duration=length, event=text(event))


def threshold(phrase: Text, options: Config) -> Text:
    """Add the threshold, if there is one, to the phrase for a purpose-specific trigger or condition."""
    given = options.get("threshold") or {}
    values = [_bound(each) for each in given.values() if isinstance(each, dict)]
    if not values or given.get("type") not in ("above", "below", "between", "outside"):
        return phrase
    return text("with_detail", text=phrase, detail=text(given["type"], value=listing(values)))


def _bound(config: Config) -> Argument:
    if "number" in config and config.get("active_choice") != "entity":
        return PublicText(str(config["number"]))
    return RawOrWorded(NamedTarget(str(config.get("entity"))), PublicText(str(config.get("entity"))))

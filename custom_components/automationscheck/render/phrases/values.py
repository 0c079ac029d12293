"""Describes states, attributes and their values as Home Assistant's interface shows them."""

from typing import Any, NamedTuple

from homeassistant.const import PERCENTAGE
from homeassistant.util import dt as dt_util

from ...engine.domains.states import domain_of
from ...engine.logic.formulas import STATE, Var
from ...engine.logic.special_variables import CONTEXT
from ...engine.logic.value_sets import DOWN, Values, canonical, is_number
from ...engine.model.home import Entity, Home
from ...engine.model.messages import Argument, Duration, HaTerm, Text, Timestamp, Value, listing, quoted, text
from ...engine.templates.evaluate.symbols import Ref, Symbol
from ...redaction.redactor import Redactor
from .trigger_and_condition_options import PublicText, RawOrWorded

# What 100% is in each attribute that the interface shows as a percentage.
_PERCENT = {
    "brightness": 255, "current_humidity": 100, "current_position": 100, "current_tilt_position": 100,
    "humidity": 100, "percentage": 100, "volume_level": 1,
}  # fmt: skip
_TEMPERATURES = ("current_temperature", "target_temp_high", "target_temp_low", "temperature")
_UNKNOWN = Entity()
_UNITS = ((3600, "hours"), (60, "minutes"))


class Verbatim(NamedTuple):
    """Text that is shown without redaction, because it is Home Assistant's or ours and holds no secret."""

    text: str


class Decimal(NamedTuple):
    """A number that is shown with the language's decimal mark."""

    number: float


def duration(length: Duration) -> Text:
    """Describe a duration in the largest unit that divides it, as in "5 minutes"."""
    seconds = length.seconds
    size, unit = next((each for each in _UNITS if seconds and not seconds % each[0]), (1, "seconds"))
    return text(unit, count=1 if seconds == size else Decimal(seconds / size))


def term(home: Home, named: HaTerm) -> RawOrWorded:
    """Return the name that the editor gives a type of trigger or condition."""
    domain, _, name = named.kind.partition(".")
    spelt = named.kind.replace(".", " ").replace("_", " ")
    name = home.terms.get(f"component.{domain}.{named.role}s.{name or '_'}.name", spelt)
    return RawOrWorded(Verbatim(name), PublicText(spelt))


def attribute(home: Home, var: Var) -> RawOrWorded:
    """Return the display name of an attribute."""
    spelt = var.attribute.replace(CONTEXT, "context's ").lstrip("@").replace("_", " ")
    known = _looked_up(home, var.entity, f"state_attributes.{var.attribute}.name")
    fallback = text("tint") if var.attribute == "tint" else PublicText(spelt)
    return RawOrWorded(Verbatim(known) if known else fallback, PublicText(spelt))


def value(home: Home, redactor: Redactor, given: Value) -> Argument:
    """Describe a constant or the value that an effect sets, translated, with its unit, and redacted."""
    var, held = given.var, given.value
    if isinstance(held, Ref):
        return text("value_of" if held.plain else "value_from", what=held.var)
    if isinstance(held, Symbol):
        return text("value_unknown")
    if isinstance(held, Values):
        members = ["on"] if held.inverted else held.listed() or ()
        return listing((Value(var, member) for member in members), "or")
    if is_number(number := canonical(held)):
        shown, unit = _in_its_unit(home, var, number)
        label = redactor.value(given, shown)
        return Verbatim(label) if label else RawOrWorded(_with_unit(shown, unit), Decimal(number))
    word, written = _word(home, var, held), Verbatim(str(held))
    if label := redactor.value(given, is_known=word is not None):
        return Verbatim(label)
    if not given.spelt:
        # The state of a scene or a button is the time of its last use.
        if (moment := dt_util.parse_datetime(str(held))) and moment.tzinfo:
            word = Timestamp(moment.timestamp())
        return RawOrWorded(word or written, written)
    if isinstance(word, Verbatim):
        return text("with_detail", text=word, detail=quoted(written))
    return quoted(word or written)


def _in_its_unit(home: Home, var: Var, number: float) -> tuple[float, str | None]:
    if (full := _PERCENT.get(var.attribute)) is not None:
        return round(number * 100 / full), PERCENTAGE
    if var.attribute in _TEMPERATURES:
        return number, home.temperature_unit
    if var.attribute == "color_temp_kelvin":
        return number, "K"
    return number, home.entities.get(var.entity, _UNKNOWN).unit if var.attribute == STATE else None


def _with_unit(number: float, unit: str | None) -> Argument:
    if unit == PERCENTAGE:
        return text("percent", number=Decimal(number))
    return text("with_unit", number=Decimal(number), unit=Verbatim(str(unit))) if unit else Decimal(number)


def _word(home: Home, var: Var, held: Any) -> Argument:
    """Return our or Home Assistant's translation of a value, or None if there is none."""
    if held is None or held in DOWN:
        return text(f"state_{held}".lower())
    if var.attribute == "tint":
        return text(f"tint_{held}")
    state = str(held).lower() if isinstance(held, bool) else held
    part = f"state_attributes.{var.attribute}.state" if var.attribute else "state"
    known = _looked_up(home, var.entity, f"{part}.{state}")
    return Verbatim(known) if known else None


def _looked_up(home: Home, entity_id: str, key: str) -> str | None:
    """Look up a translation in the frontend's order: the entity's own, its device class's, its domain's."""
    entity, domain = home.entities.get(entity_id, _UNKNOWN), domain_of(entity_id)
    if entity.translation:
        platform, name = entity.translation
        if own := home.terms.get(f"component.{platform}.entity.{domain}.{name}.{key}"):
            return own
    for kind in (entity.device_class, "_"):
        if kind and (known := home.terms.get(f"component.{domain}.entity_component.{kind}.{key}")):
            return known
    return None

"""Lists the values that any user may read on the sensor and in Repairs. Everything else is hidden.

Home Assistant shows an automation's configuration only to administrators, and a keypad's code can stand
under any key. So this is a list of what is safe, and not of what is suspicious.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
import re
from typing import Any

from homeassistant.core import valid_entity_id

from ..engine.config.template_tokens import lex
from ..engine.domains.states import domain_of
from ..engine.logic.special_variables import EVENT
from ..engine.logic.value_sets import canonical, is_number
from ..engine.model.catalog import Catalog
from ..engine.model.messages import Value
from ..engine.near_matches import LOOSE, nearest
from .patterns import DISTINCT, HIDDEN

NAMES = frozenset(
    {
        "action", "alias", "attribute", "automation", "automation_a", "automation_b", "blueprint", "days",
        "defined", "domain", "duration", "entities", "entity", "error", "event", "field", "id", "ids", "kind",
        "missing", "months", "name", "options", "path", "reference", "routine", "routines", "sign",
        "suggestion", "which", "zone",
    }
)  # fmt: skip
"""The placeholders of texts, and the keys of findings, that hold a name and never a value."""

_COMMON_WORDS = frozenset(
    {"", "false", "home", "none", "not_home", "off", "on", "true", "unavailable", "unknown"}
)
_NUMBER_DOMAINS = ("counter", "input_number", "number", "zone")
_MEASURED = re.compile(r"azimuth|brightness|elevation|humidity|level|percentage|position|speed|temp")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d[ T]?)?(\d?\d:\d\d(:\d\d)?)?")
_ARITHMETIC = frozenset({"%", "*", "+", "-", "/", "//", "<", "<=", ">", ">="})
# A smaller number is a default, an index or a count.
_SMALL = 100


class SafeValues:
    """Decides which values of one finding any user may read, from its entities and any `states` it lists."""

    def __init__(self, catalog: Catalog, entity_ids: Iterable[str], states: Iterable[str] = ()) -> None:
        self._catalog, self._entity_ids, self._listed = catalog, entity_ids, states

    @cached_property
    def _states(self) -> list[str]:
        return [*self._listed, *(state for each in self._entity_ids for state in self._known_states(each))]

    def _known_states(self, entity_id: str) -> list[str]:
        """Return an entity's possible states, with the modes and event types that it lists."""
        capabilities = self._catalog[entity_id].capabilities or {}
        lists = (each for each in capabilities.values() if isinstance(each, list | tuple))
        known = [*(self._catalog.states(entity_id) or ()), *(str(item) for each in lists for item in each)]
        if domain_of(entity_id) in ("device_tracker", "person"):
            known += (self._catalog[zone].name or "" for zone in self._catalog.of_domain("zone"))
        return known

    def has_text(self, text: str, placeholder: str) -> bool:
        """Whether the text in this placeholder is a name, a state, or a small number that was refused."""
        if is_number(number := canonical(text)) and text not in self._states:
            return (placeholder in NAMES or placeholder == "value") and abs(number) < 10 ** (DISTINCT - 1)
        return placeholder in NAMES or self._catalog.knows(text) or _is_near(text, self._states)

    def has_value(self, given: Value) -> bool:
        """Whether the value of a state or attribute is a known one, a near miss, a measurement or a time."""
        var, value = given.var, given.value
        if value is None or isinstance(value, bool) or self._catalog.knows(str(value)):
            return True
        if var.entity == EVENT:
            return False
        states = [*self._known_states(var.entity), *self._listed]
        if not is_number(canonical(value)):
            return bool(_TIME.fullmatch(str(value))) or _is_near(str(value), states)
        if given.bound or "." not in var.entity or str(value) in states:
            return True
        if var.attribute:
            return bool(_MEASURED.search(var.attribute))
        entity = self._catalog[var.entity]
        return bool(entity.unit or entity.numeric or domain_of(var.entity) in _NUMBER_DOMAINS)

    def template(self, template: str, without_secrets: Callable[[str], str]) -> str:
        """Return a template with its unsafe text constants hidden, and the numbers that could be codes."""
        if (tokens := lex(template)) is None:
            return HIDDEN
        named = (text[1:-1] for kind, text in tokens if kind == "string")
        states = {state for each in named if valid_entity_id(each) for state in self._known_states(each)}
        signs = ["", *(text for kind, text in tokens if kind != "whitespace"), ""]
        shown, position = [], 0
        for kind, text in tokens:
            position += kind != "whitespace"
            if (hidden := without_secrets(text) if kind in ("float", "integer", "string") else text) != text:
                text = hidden
            elif kind == "string" and not self._is_safe_constant(text[1:-1], states):
                text = f"{text[0]}{HIDDEN}{text[0]}"
            elif kind in ("comment", "data") and text.strip().casefold() not in _COMMON_WORDS:
                text = text.replace(text.strip(), HIDDEN)
            elif kind in ("float", "integer") and len(text.partition(".")[0]) >= len(str(_SMALL)):
                text = HIDDEN if _ARITHMETIC.isdisjoint((signs[position - 1], signs[position + 1])) else text
            shown.append(text)
        return "".join(shown)

    def _is_safe_constant(self, constant: str, states: set[str]) -> bool:
        # A host name looks like an entity id, but not like one of a domain that the home has.
        is_entity = valid_entity_id(constant) and self._catalog.of_domain(domain_of(constant))
        return bool(is_entity or _TIME.fullmatch(constant)) or _is_near(constant, [*states, *self._states])


def _is_near(text: str, states: list[Any]) -> bool:
    """Whether a text is a common word, one of these states or a near miss of one."""
    if text.casefold() in _COMMON_WORDS or text in states:
        return True
    # A number is near another by chance, and a long text can hold a code beside a state.
    return not re.search(r"\d{3}", text) and nearest(text, states, LOOSE) is not None

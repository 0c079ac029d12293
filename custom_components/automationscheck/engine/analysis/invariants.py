"""Relations between variables that always hold, whatever the automations do."""

from ..domains.states import domain_of
from ..logic.formulas import BEFORE, STATE, TRUE, Formula, In, Rewriter, Var, any_of, equals
from ..logic.special_variables import CLOCK, DAY, SUN, SUN_EVENTS, WEEKDAY, ZONE, sun_is_up
from ..logic.value_sets import Values, one_of, span
from ..model.catalog import Catalog
from ..model.daylight import Daylight
from ..read.derived_entities import DerivedStates

# The sun's state turns at -0.833 degrees; reported elevations lag a little.
_HORIZON = -1.5, 0


class Invariants:
    """Supplies formulas that rule out impossible states, such as the sun being up at midnight."""

    def __init__(self, catalog: Catalog, definitions: DerivedStates) -> None:
        self.catalog, self.definitions = catalog, definitions
        self._known: dict[Var, Formula] = {}

    def among(self, variables: list[Var]) -> list[Formula]:
        """Return the invariants that concern these variables."""
        return [each for var in variables for each in self.about(var, variables)]

    def about(self, var: Var, variables: list[Var]) -> list[Formula]:
        """Return the invariants of one variable, also those that relate it to these others."""
        if (invariant := self._known.get(var)) is None:
            invariant = self._known[var] = self._of(var)
        invariants = [] if invariant is TRUE else [invariant]
        if var.attribute:
            return invariants
        same_time = (other for other in variables if other.when == var.when)
        if var.entity == CLOCK.entity:
            if any(other.entity in (SUN.entity, "sun.sun") for other in same_time):
                invariants.append(_daylight(self.catalog.daylight(), var.when))
        elif var.entity.startswith("zone."):
            people = [each for each in same_time if not each.attribute and self._is_people(each.entity)]
            inside = self._zone_name(var.entity)
            invariants += [~equals(each, inside) | In(var, span(1, from_low=True)) for each in people]
        return invariants

    def _is_people(self, entity_id: str) -> bool:
        return all(domain_of(leaf) == "person" for leaf in self.catalog.leaves(entity_id))

    def _zone_name(self, zone: str) -> str:
        return "home" if zone == "zone.home" else self.catalog[zone].name or zone

    def _of(self, var: Var) -> Formula:
        state = Var(var.entity, STATE, var.when)
        if var.attribute.startswith(ZONE):
            return _same(equals(var, True), equals(state, self._zone_name(var.attribute.removeprefix(ZONE))))
        if var.when == BEFORE:
            return TRUE
        match domain_of(var.entity), var.attribute:
            case "light", "brightness":
                return _same(equals(state, "off"), equals(var, None))
            case (("cover" | "valve"), "current_position"):
                return ~equals(state, "closed") | In(var, span(high=0, to_high=True))
            case "sun", "" if var.entity == "sun.sun":
                return _same(equals(var, "above_horizon"), sun_is_up(var.when))
            case "sun", "elevation":
                up, day = sun_is_up(var.when), equals(state, "above_horizon")
                above, below = In(var, span(_HORIZON[0])), In(var, span(high=_HORIZON[1]))
                return (up & day & above) | (~up & ~day & below)
            case "binary_sensor", "" if (days := self.catalog[var.entity].workdays) is not None:
                return ~equals(var, "on") | In(WEEKDAY.at(var.when), one_of(days))
            case _, "" if (definition := self.definitions.get(var.entity)) and definition.value is not None:
                return Rewriter(lambda each: each.at(var.when))(definition.equation(var))
        return TRUE


def _same(first: Formula, second: Formula) -> Formula:
    return (first & second) | (~first & ~second)


def _daylight(daylight: Daylight, when: int) -> Formula:
    """Return a formula that ties each phase of the sun to the clock times at which it can occur."""
    clock, sun = CLOCK.at(when), SUN.at(when)
    rise, end = SUN_EVENTS.values()
    (first_rise, last_rise), (first_set, last_set) = daylight.sunrise, daylight.sunset
    phases = (
        (span(high=rise), span(high=last_rise)),
        (one_of((rise,)), _hours(first_rise, last_rise)),
        (span(rise, end), _hours(first_rise, last_set)),
        (one_of((end,)), _hours(first_set, last_set)),
        (span(end), span(first_set)),
    )
    return any_of(In(sun, phase) & In(clock, hours) for phase, hours in phases)


def _hours(start: float, end: float) -> Values:
    """Return the clock times between two bounds, wrapping around midnight, as a far northern sunset can."""
    return span(start, end) | span(high=end - DAY) | span(start + DAY)

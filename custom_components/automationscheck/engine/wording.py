"""Puts values, triggers and situations into words."""

from collections.abc import Hashable, Iterable, Sequence
from difflib import get_close_matches
from math import inf
from typing import Any

from homeassistant.const import WEEKDAYS

from .logic.formulas import BEFORE, NOW, And, Compare, Fired, Formula, In, Junction, Opaque, Var
from .logic.solver import Witness
from .logic.values import Values, is_number, span
from .logic.variables import (
    CLOCK,
    CONTEXT,
    DAY,
    EVENT,
    LAST_TRIGGERED,
    MOMENTS,
    SUN,
    SUN_EVENTS,
    WEEKDAY,
    ZONE,
)
from .model.behaviour import Behaviour, Effect, Firing, Signal
from .model.catalog import Catalog, domain_of
from .model.findings import Hop
from .model.home import Routine
from .read.times import clock_text
from .templates.symbols import Ref, Symbol

_LISTED = 6
_FACTS = 12
_LENGTH = 160
_RELATIONS = {"==": "equals", "!=": "differs from", "<": "is below", "<=": "is at most"}


def short(text: str) -> str:
    """On one line, and cut if it is long."""
    text = " ".join(text.split())
    return text if len(text) <= _LENGTH else f"{text[: _LENGTH - 1]}…"


def listing(items: Sequence[str], word: str = "and", most: int = _LISTED) -> str:
    """Such as "a, b and c", or "a, b and 398 more"."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def quoted(routine: Routine) -> str:
    """A name in quotation marks."""
    return f"“{short(routine.name)}”"


def plain(value: Hashable) -> str:
    """A constant, without a needless ".0"."""
    return f"{value:.10g}" if is_number(value) else short(str(value))


def duration(seconds: float) -> str:
    """Such as "5 minutes"."""
    size, unit = next(
        ((s, u) for s, u in ((3600, "hour"), (60, "minute")) if seconds and not seconds % s), (1, "second")
    )
    return f"{seconds / size:g} {unit}{'' if seconds == size else 's'}"


def nearest(word: str, candidates: Sequence[str]) -> str | None:
    """The candidate that was most likely meant."""
    folded = {candidate.casefold(): candidate for candidate in candidates}
    return next((folded[match] for match in get_close_matches(word.casefold()[:100], folded, 1, 0.6)), None)


def hop_of(routine: Routine) -> Hop:
    """An automation or script as a stop in a drawing."""
    kind: Any = domain_of(routine.entity_id)
    return Hop(kind, routine.name, routine.entity_id)


def route_to(routine: Routine, fault: str) -> tuple[tuple[Hop, ...]]:
    """The drawing of a fault that lies within one automation or script."""
    return ((hop_of(routine), Hop("step", fault)),)


class Words:
    """The wording that needs entities' names."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog

    def entity(self, entity_id: str) -> str:
        """An entity's name and id."""
        return short(self.catalog.label(entity_id))

    def variable(self, var: Var) -> str:
        """Such as "the brightness of light.hall"."""
        if var.entity == EVENT:
            return f"the trigger's {var.attribute.removeprefix('data.')}"
        if var[:2] == CLOCK[:2]:
            return "the time"
        attribute = var.attribute.replace(CONTEXT, "context's ").lstrip("@").replace("_", " ")
        name = f"the {attribute} of {self.entity(var.entity)}" if attribute else self.entity(var.entity)
        return f"{name} before the change" if var.when == BEFORE else name

    def value(self, value: Any) -> str:
        """What an effect sets."""
        if isinstance(value, Ref):
            return (
                f"{'the value of' if value.plain else 'a value that depends on'} {self.variable(value.var)}"
            )
        if isinstance(value, Values):
            return "on" if value.inverted else listing([plain(each) for each in value.listed() or ()], "or")
        return "a new value" if isinstance(value, Symbol) else plain(value)

    def action(self, action: Effect | Signal) -> str:
        """Such as "sets light.hall to on"."""
        if isinstance(action, Signal):
            verb = "publishes to" if action.channel.kind == "mqtt" else "fires the event"
            return f"{verb} {short(action.channel.name)}"
        if action.relative:
            return f"{'toggles' if action.toggles else 'changes'} {self.variable(action.var)}"
        return f"sets {self.variable(action.var)} to {self.value(action.value)}"

    def trigger(self, firing: Firing) -> str:
        """Such as "binary_sensor.door changes to on"."""
        text = (
            f"{self.entity(firing.subject)} {short(firing.phrase)}"
            if firing.subject
            else short(firing.phrase)
        )
        if firing.hold:
            text += (
                f" and stays so for {'a while' if isinstance(firing.hold, str) else duration(firing.hold)}"
            )
        return text

    def start(self, behaviour: Behaviour, firing: Firing) -> tuple[Hop, Hop]:
        """The way from a trigger to its automation."""
        return Hop("trigger", self.trigger(firing), firing.subject), hop_of(behaviour.routine)

    def route(
        self, behaviour: Behaviour, action: Effect | Signal, firing: Firing | None = None
    ) -> tuple[Hop, ...]:
        """The way from a trigger, through an automation, to what it does."""
        hops = list(self.start(behaviour, firing)) if firing else [hop_of(behaviour.routine)]
        through = action.through if isinstance(action, Effect) else None
        for entity_id in (*action.step.via, *([through] if through else ())):
            kind: Any = (
                domain if (domain := domain_of(entity_id)) in ("automation", "script", "scene") else "group"
            )
            hops.append(Hop(kind, str(self.catalog[entity_id].name or entity_id), entity_id))
        if isinstance(action, Signal):
            return (*hops, Hop("event", action.channel.name))
        value = "toggled" if action.toggles else self.value(action.value)
        label = str(self.catalog[action.entity].name or action.entity)
        return (*hops, Hop("entity", label, action.entity, f"{action.attribute} {value}".strip()))

    def situation(self, witness: Witness, guards: Iterable[Formula]) -> str:
        """What the guards need of the home in this witness. Empty if they need nothing."""
        atoms = [atom for guard in guards for atom in guard.atoms]
        tested = {
            atom.var: None
            for atom in atoms
            if type(atom) is In and atom.var.when <= NOW and atom.var in witness.domains
        }
        facts = [self._fact(var, witness.domains[var]) for var in tested]
        facts += [
            self._relation(atom)
            for atom in witness.atoms
            if isinstance(atom, Compare) and atom.left[:2] != atom.right[:2] and atom in atoms
        ]
        return listing([fact for fact in dict.fromkeys(facts) if fact], most=_FACTS)

    def requirement(self, behaviour: Behaviour, formula: Formula, depth: int = 0) -> str:
        """What a formula asks for."""
        match formula:
            case Opaque():
                return _unread(formula)
            case In():
                return self._fact(formula.var, formula.values)
            case Compare():
                return self._relation(formula)
            case Fired():
                ids = {f"“{short(t.id)}”": None for t in behaviour.triggers if t.firings & formula.firings}
                return f"the trigger is {listing(list(ids), 'or')}" if ids else "another trigger fired"
            case Junction() if depth < 2:
                parts = [
                    text for part in formula.parts if (text := self.requirement(behaviour, part, depth + 1))
                ]
                text = listing(parts, "and" if isinstance(formula, And) else "or")
                return f"({text})" if depth and len(parts) > 1 else text
        return "further conditions hold" if isinstance(formula, Junction) else ""

    def _relation(self, atom: Compare) -> str:
        return f"{self.variable(atom.left)} {_RELATIONS[atom.relation]} {self.variable(atom.right)}"

    def _fact(self, var: Var, values: Values) -> str:
        if var[:2] == WEEKDAY[:2]:
            return "it is " + listing([WEEKDAYS[day].title() for day in range(7) if day in values], "or")
        if not values.edges and var.entity in (CLOCK.entity, SUN.entity):
            return ""
        if var[:2] == CLOCK[:2]:
            ranges = list((values & span(0, DAY, from_low=True)).ranges()) or [((0, 0), (DAY, 0))]
            (start, _), (end, _) = ranges[0]
            if len(ranges) > 1 and not start and ranges[-1][1][0] == DAY:
                start, end = ranges[-1][0][0], end + DAY
            return (
                f"it is {clock_text(start)}"
                if end - start < 60
                else f"it is between {clock_text(start)} and {clock_text(end % DAY)}"
            )
        if var[:2] == SUN[:2]:
            (start, _), (end, _) = next(values.ranges())
            rise, down = SUN_EVENTS.values()
            return (
                "it is before sunrise"
                if end <= rise
                else "it is after sunset"
                if start >= down
                else "the sun is up"
                if rise <= start and end <= down
                else "it is near sunrise or sunset"
            )
        if var.entity == CLOCK.entity:
            return ""
        if var.attribute.startswith(ZONE):
            where = "in" if True in values else "outside"
            return f"{self.entity(var.entity)} is {where} {var.attribute.removeprefix(ZONE)}"
        if var.attribute in MOMENTS and values.edges:
            (start, _), (end, _) = next(values.ranges())
            age = f"at least {duration(-end)}" if start == -inf else f"less than {duration(-start)}"
            verb = "last ran" if var.attribute == LAST_TRIGGERED else "last changed"
            return f"{self.entity(var.entity)} {verb} {age} ago"
        return f"{self.variable(var)} is {_members(values)}"


def _members(values: Values) -> str:
    if values.inverted:
        excluded = [each for each in (~values).listed() or sorted(values.words, key=str) if each is not None]
        named = [plain(each) for each in excluded if each not in ("unavailable", "unknown")]
        return f"{'neither' if len(named) > 1 else 'not'} {listing(named, 'nor')}" if named else "available"
    if (members := values.listed()) is not None:
        return listing([plain(member) for member in members], "or")
    return listing([_range(low, high) for low, high in values.ranges()], "or")


def _range(low: tuple[float, int], high: tuple[float, int]) -> str:
    if low[0] == high[0]:
        return plain(low[0])
    parts = [f"{'above' if low[1] else 'at least'} {plain(low[0])}"] if low[0] > -inf else []
    parts += [f"{'at most' if high[1] else 'below'} {plain(high[0])}"] if high[0] < inf else []
    return " and ".join(parts) or "a number"


def _unread(test: Opaque) -> str:
    return f"{short(test.text)} is {'true' if test.holds else 'false'}"


def assumptions(witness: Witness) -> list[str]:
    """The unreadable tests that the witness takes for granted."""
    texts = [_unread(atom) for atom in witness.atoms if isinstance(atom, Opaque)]
    return list(dict.fromkeys(texts))[:_LISTED]


def circumstances(situation: str, assumed: list[str]) -> str:
    """The sentences that end a message."""
    text = f" This happens when {situation}." if situation else ""
    return text + (f" Assumed, since it could not be read: {'; '.join(assumed)}." if assumed else "")

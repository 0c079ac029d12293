"""Records the flaws and entity references found while a template is evaluated."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

from homeassistant.core import valid_entity_id
from jinja2 import nodes

from ...config.jinja import names_inside
from ...logic.formulas import FALSE, TRUE, Formula, Var, any_of
from ...model.facts import Fact, Misspelling
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import TemplateExcerpt, Text
from ..evaluate.symbols import Choice, Symbol, forced

BROKEN, UNDEFINED_NAME = "broken_template", "undefined_variable"
ALWAYS, NEVER = "constant_condition", "impossible_condition"


class ErrorCause(NamedTuple):
    """The explanation of a template mistake, with advice and the details that a fix needs."""

    reason: Text
    advice: Text | None = None
    severity: Severity | None = Severity.WARNING
    """The severity if the mistake raises no error, or None if it is then an accepted idiom."""
    name: str = ""
    """The name of the undefined variable or function, if that is the mistake."""
    suggestion: str | None = None
    word: str = ""
    """The word that locates the mistake in the template's text."""
    fragile: bool = False
    """Whether other values of the variables could make the template correct."""
    fact: Fact | None = None
    """What a fix needs to know, unless the mistake is a misspelling."""
    of_entity: bool = False
    """Whether the mistake depends on which entity is read, so that another entity could be right."""


class TemplateReference(NamedTuple):
    """An entity that a template reads, or an area, floor, label or device that it lists."""

    kind: str
    """The target key for this kind of name, such as `entity_id` or `area_id`."""
    name: str
    inside: Formula
    when: Formula
    """The condition under which the expression gives this name. `inside` is that for reaching it."""
    template: str


class TemplateNotes:
    """Collects the flaws, references and tested names from one template, or all those of a routine."""

    def __init__(self, unguarded: dict[Var, str] | None = None) -> None:
        self.flaws: list[tuple[Flaw, int | None]] = []
        """The flaws that have no location yet. A flaw about a test comes with the test's id."""
        self.references: list[TemplateReference] = []
        """The references that have not been checked and given a location yet."""
        self.states: list[tuple[str, Any, bool]] = []
        """Each entity that a template compares with states, the states, and whether the test is negated."""
        self.raises: Formula = FALSE
        """The condition under which any template has raised an error since this was last reset."""
        self.varied: set[Hashable] = set()
        """The ids of the tests, steps and entities that were free of mistakes in at least one evaluation."""
        self.existence_tested: dict[str, Severity | None] = {}
        """The entity ids and other names whose existence a template tests, as with `has_value`.

        Each has the severity to report if it does not exist, or None to report nothing.
        """
        self.unguarded = {} if unguarded is None else unguarded
        """The attributes guarded by `default` or `is defined`, which let None through, and by which."""

    def add(self, other: TemplateNotes) -> None:
        """Take over the notes on one more template."""
        self.flaws += other.flaws
        self.references += other.references
        self.states += other.states
        self.varied |= other.varied
        for name, severity in other.existence_tested.items():
            self.existence_tested[name] = severity and self.existence_tested.get(name, severity)


class Inspector:
    """Tracks the path condition inside one template, and records the mistakes found as flaws."""

    def __init__(self, template: str, variables: Mapping[str, Any], notes: TemplateNotes) -> None:
        self.template, self.variables, self.notes = template, variables, notes
        self.path: Formula = TRUE
        self.raises: Formula = FALSE

    def report(self, node: nodes.Node, cause: ErrorCause, when: Formula = TRUE, *, raises: bool) -> None:
        """Record a mistake at a node: an error if it `raises`, otherwise with the cause's severity."""
        if not (self.path & when).firings:
            return
        if raises:
            self.raises |= self.path & when
        if severity := Severity.ERROR if raises else cause.severity:
            flaw = self._flaw(UNDEFINED_NAME if cause.name else BROKEN, node, cause, severity)
            flaw.when, flaw.fragile = when, cause.fragile and not raises
            self.notes.flaws.append((flaw, None))

    def refer(self, kind: str, name: str, when: Formula = TRUE) -> None:
        """Record that the template names an entity, area, floor, label or device here."""
        self.notes.references.append(TemplateReference(kind, name, self.path, when, self.template))

    def report_possible(
        self, node: nodes.Node, cause: ErrorCause, when: Formula, *, only_if_certain: bool
    ) -> None:
        """Record a warning that the node raises for a value, such as None, that is no longer tracked."""
        flaw = self._flaw(BROKEN, node, cause, Severity.WARNING)
        flaw.when, flaw.only_if_certain = when, only_if_certain
        self.notes.flaws.append((flaw, None))

    def constant_test(self, node: nodes.Node, cause: ErrorCause, *, passes: bool) -> None:
        """Record a flaw for a test that always passes or never passes."""
        flaw = self._flaw(ALWAYS if passes else NEVER, node, cause, cause.severity or Severity.NOTE)
        self.notes.flaws.append((flaw, id(node)))

    def report_unless_varied(self, node: nodes.Node, cause: ErrorCause | None) -> None:
        """Record a mistake that counts only if every evaluation of the node has it. None is a sound one."""
        if cause is None:
            self.notes.varied.add(id(node))
        else:
            self.notes.flaws.append((self._flaw(BROKEN, node, cause, Severity.WARNING), id(node)))

    def _flaw(self, kind: str, node: nodes.Node, cause: ErrorCause, severity: Severity) -> Flaw:
        about = {"name": cause.name} if cause.name else {"template": self.template, "reason": cause.reason}
        details: dict[str, Any] = {**about, "suggestion": cause.suggestion}
        names = {node.name} if isinstance(node, nodes.Name) else names_inside(node)
        values = (forced(self.variables[name]) for name in names if name in self.variables)
        # A state is text whichever entity has it, so a valid entity id is not to blame for its type.
        is_read = not cause.of_entity and any(map(_reads_a_state, (node, *node.find_all(nodes.Call))))
        given = (each for each in values if not (is_read and isinstance(each, str) and valid_entity_id(each)))
        return Flaw(
            kind,
            cause.name or self.template,
            cause.reason,
            severity,
            cause.advice,
            details,
            TemplateExcerpt(self.template, node.lineno or 1, cause.name or cause.word),
            (self.template, *(value for value in given if not isinstance(value, Symbol))),
            self.path,
            fragile=cause.fragile,
            fact=cause.fact
            or Misspelling("variable" if cause.name else "key", cause.name or cause.word, cause.suggestion),
        )


def _reads_a_state(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) and node.node.name == "states"


def template_flaw(kind: str, template: str, reason: Text, advice: Text) -> Flaw:
    """Return a flaw about the result of a whole template."""
    details = {"template": template, "reason": reason}
    severity = Severity.ERROR if kind == BROKEN else Severity.WARNING
    return Flaw(kind, template, reason, severity, advice, details, TemplateExcerpt(template), (template,))


def where(value: Any, symbol: Symbol) -> Formula:
    """Return the condition under which a value is the given symbol, `FAILED` or `UNDEFINED`."""
    if not isinstance(value, Choice):
        return TRUE if value is symbol else FALSE
    guards = [guard for guard, option in value.options if option is symbol]
    return any_of(guards) if guards else FALSE

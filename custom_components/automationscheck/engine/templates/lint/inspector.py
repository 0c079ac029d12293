"""Notes what goes wrong while one template is evaluated."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from jinja2 import nodes

from ...logic.formulas import FALSE, TRUE, Formula, Var, any_of
from ...model.facts import Misspelling, WrongType
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import TemplateExcerpt, Text
from ..evaluate.symbols import Choice, Symbol, forced

BROKEN, UNDEFINED_NAME = "broken_template", "undefined_variable"
ALWAYS, NEVER = "constant_condition", "impossible_condition"


class ErrorCause(NamedTuple):
    """Why something goes wrong, in words."""

    reason: Text
    advice: Text | None = None
    harm: Severity | None = Severity.WARNING
    """What it comes to if nothing raises. None if that is an accepted way to write things."""
    name: str = ""
    """Of a variable or function that is not defined."""
    suggestion: str | None = None
    word: str = ""
    """What to look for in the template."""
    fragile: bool = False
    """Whether other values of the variables could make it sound."""
    wrong_type: WrongType | None = None


class TemplateReference(NamedTuple):
    """An entity that a template reads, or an area, floor, label or device that it lists."""

    kind: str
    """The key of a target."""
    name: str
    inside: Formula
    when: Formula
    """Both as in `Flaw`."""
    template: str


class TemplateNotes:
    """What the templates of one reading have shown so far."""

    def __init__(self) -> None:
        self.flaws: list[tuple[Flaw, int | None]] = []
        """Those that have no place yet. One about a test has the identity of that test."""
        self.references: list[TemplateReference] = []
        """Those that have no place yet."""
        self.states: list[tuple[str, Any, bool]] = []
        """Each entity that a template pairs with states, and whether it asks for it not to have them."""
        self.raises: Formula = FALSE
        """When any template has raised, since this was last reset."""
        self.varied: set[int] = set()
        """The tests that were sound at least once."""
        self.tested: dict[str, Severity | None] = {}
        """What a template makes sure of, and what it comes to if that is missing even so."""
        self.unguarded: dict[Var, str] = {}
        """The attributes that have a guard which lets None through, and which guard that is."""


class Inspector:
    """Holds the way through the template so far, and puts flaws into their shape."""

    def __init__(self, template: str, variables: Mapping[str, Any], notes: TemplateNotes) -> None:
        self.template, self.variables, self.notes = template, variables, notes
        self.path: Formula = TRUE
        self.raises: Formula = FALSE

    def report(self, node: nodes.Node, cause: ErrorCause, when: Formula = TRUE, *, raises: bool) -> None:
        """Something goes wrong here."""
        if not (self.path & when).firings:
            return
        if raises:
            self.raises |= self.path & when
        if severity := Severity.ERROR if raises else cause.harm:
            flaw = self._flaw(UNDEFINED_NAME if cause.name else BROKEN, node, cause, severity)
            flaw.when, flaw.fragile = when, cause.fragile and not raises
            self.notes.flaws.append((flaw, None))

    def refer(self, kind: str, name: str, when: Formula = TRUE) -> None:
        """Something of the home is named here."""
        self.notes.references.append(TemplateReference(kind, name, self.path, when, self.template))

    def doubt(self, node: nodes.Node, cause: ErrorCause, when: Formula, *, only_if_certain: bool) -> None:
        """It raises for a value that is no longer followed."""
        flaw = self._flaw(BROKEN, node, cause, Severity.WARNING)
        flaw.when, flaw.only_if_certain = when, only_if_certain
        self.notes.flaws.append((flaw, None))

    def constant_test(self, node: nodes.Node, cause: ErrorCause, *, passes: bool) -> None:
        """A test that reads something has only one outcome."""
        flaw = self._flaw(ALWAYS if passes else NEVER, node, cause, cause.harm or Severity.NOTE)
        self.notes.flaws.append((flaw, id(node)))

    def _flaw(self, kind: str, node: nodes.Node, cause: ErrorCause, severity: Severity) -> Flaw:
        details = (
            {"name": cause.name, "suggestion": cause.suggestion}
            if cause.name
            else {"template": self.template, "reason": cause.reason, "suggestion": cause.suggestion}
        )
        names = {each.name for each in (node, *node.find_all(nodes.Name)) if isinstance(each, nodes.Name)}
        given = (forced(self.variables[name]) for name in names if name in self.variables)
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
            fact=cause.wrong_type
            or Misspelling("variable" if cause.name else "key", cause.name or cause.word, cause.suggestion),
        )


def where(value: Any, symbol: Symbol) -> Formula:
    """When a value is `FAILED`, or `UNDEFINED`."""
    if not isinstance(value, Choice):
        return TRUE if value is symbol else FALSE
    if symbol not in value.results:
        value.results[symbol] = any_of(guard for guard, option in value.options if option is symbol)
    found: Formula = value.results[symbol]
    return found

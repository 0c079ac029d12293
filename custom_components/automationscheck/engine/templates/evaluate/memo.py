"""Remembers how templates were evaluated, for a script's other callers and a blueprint's other uses."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from ...logic.formulas import FALSE, Formula
from ...model.catalog import Answer, Question
from ..lint.inspector import TemplateNotes
from .home_functions import HomeFunctions, ReadState
from .symbols import Choice, Handle, Lazy, Symbol, forced

type _Input = str | tuple[str, str]
"""A variable's name, or an entity id and an attribute."""

NOT_GIVEN = object()
"""The value of a name that is none of the run's variables."""
_TIME = "<time>"
"""The last input of an evaluation that holds only at one point of a run, but in any routine."""
# A template's evaluations are forgotten after this many, since it evidently gets new inputs all the time.
_KEPT = 16


class TemplateInputs:
    """Gives one evaluation of a template its variables and states, and records which it asks for."""

    def __init__(self, variables: Mapping[str, Any], home: HomeFunctions) -> None:
        self.variables = variables
        self.asked: dict[_Input, Any] = {}
        # A bound method would make a reference cycle, which only the garbage collector could free.
        read = partial(_recorded_state, self.asked, home.read)
        self.home = HomeFunctions(home.catalog.noting(), read, home.when, home.clock)
        self.home.limited, self.home.moment = home.limited, home.moment

    def variable(self, name: str) -> Any:
        """Return the value of one of the run's variables, or NOT_GIVEN."""
        value = self.asked[name] = forced(self.variables.get(name, NOT_GIVEN))
        return value


def _recorded_state(asked: dict[_Input, Any], read: ReadState, entity_id: str, attribute: str) -> Any:
    value = asked[entity_id, attribute] = read(entity_id, attribute)
    return value


class Evaluation(NamedTuple):
    """Everything that evaluating one template gave."""

    result: Any
    raises: Formula
    notes: TemplateNotes
    compared: list[tuple[str | None, str]]
    """Each text that a variable was compared with, by its name. None stands for `trigger.id`."""
    answers: dict[Question, Answer]
    work: int


@dataclass(slots=True)
class _Fork:
    """The input that a template asks for next, and what follows for each value that it has had."""

    asks: _Input
    onward: dict[Hashable, _Fork | Evaluation] = field(default_factory=dict)


class TemplateMemo:
    """Holds evaluations by the inputs that they asked for. The same answers lead to the same questions."""

    def __init__(self) -> None:
        self._known: dict[Hashable, _Fork | Evaluation] = {}
        self._evaluated: Counter[str] = Counter()

    def clear(self) -> None:
        """Forget all evaluations."""
        self._known.clear()

    def find(self, template: str, variables: Mapping[str, Any], home: HomeFunctions) -> Evaluation | None:
        """Return an earlier evaluation with the same inputs. It forces only what evaluating would."""
        found = self._known.get((template, home.limited))
        while isinstance(found, _Fork):
            if (asks := found.asks) == _TIME:
                key: Hashable = home.when, home.clock
            elif isinstance(asks, tuple):
                key = _key(home.read(*asks), [])
            else:
                key = _key(forced(variables.get(asks, NOT_GIVEN)), [])
            found = found.onward.get(key)
        if found is None or not home.catalog.agrees(found.answers.values()):
            return None
        return _unshared(found)

    def keep(self, template: str, inputs: TemplateInputs, evaluation: Evaluation) -> None:
        """Remember an evaluation, unless it found a flaw, whose advice depends on all other variables."""
        notes, home, result = evaluation.notes, inputs.home, evaluation.result
        self._evaluated[template] += 1
        # Most templates are evaluated only once.
        if self._evaluated[template] == 1 or notes.flaws or notes.unguarded:
            return
        choices: list[Choice] = []
        path = [(asks, _key(value, choices)) for asks, value in inputs.asked.items()]
        _key([each for _, each in result.options] if isinstance(result, Choice) else [result], choices)
        if choices:
            return  # A choice caches operations that read the home, so it hides what they have asked for.
        if notes.references or isinstance(result, Symbol) or evaluation.raises is not FALSE:
            path.append((_TIME, (home.when, home.clock)))
        if self._evaluated[template] % _KEPT == 0:
            self._known.pop((template, home.limited), None)
        key: Hashable = (template, home.limited)
        place = self._known
        for asks, value in path:
            if not isinstance(fork := place.get(key), _Fork) or fork.asks != asks:
                fork = place[key] = _Fork(asks)
            place, key = fork.onward, value
        place[key] = _unshared(evaluation)


def _unshared(evaluation: Evaluation) -> Evaluation:
    """Copy a choice without its cached operations, which may have read another routine's helpers."""
    if not isinstance(result := evaluation.result, Choice):
        return evaluation
    return evaluation._replace(result=Choice(result.options, result.test))


def _key(value: Any, choices: list[Choice]) -> Any:
    """Return a key that is equal only for values that behave alike, and collect the choices in the value."""
    if isinstance(value, str) or value is NOT_GIVEN:
        return value
    if isinstance(value, (dict, list, tuple)):
        items = value.items() if isinstance(value, dict) else value
        return type(value), getattr(value, "render_result", None), *[_key(item, choices) for item in items]
    if isinstance(value, Choice):
        choices.append(value)
    elif isinstance(value, Handle):
        return value, value.known
    elif not isinstance(value, (Symbol, Lazy)):
        return type(value), repr(value)
    return value

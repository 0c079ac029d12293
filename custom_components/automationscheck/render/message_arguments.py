"""Renders the arguments of a message (entities, values, triggers, lists) as redacted text."""

from collections.abc import Callable
from functools import cache
from string import Formatter
from typing import Any

from homeassistant.util import dt as dt_util

from ..engine.logic.formulas import Var
from ..engine.model.behaviour import Effect, Firing, Signal, Step, WrittenConditions
from ..engine.model.home import OtherSource, Routine, TemplateActions
from ..engine.model.location import Location
from ..engine.model.messages import (
    Argument,
    AttributeName,
    Duration,
    HaTerm,
    Listing,
    NamedTarget,
    Requirement,
    RunError,
    TemplateExcerpt,
    Text,
    TimeOfDay,
    Timestamp,
    ValidationMessage,
    Value,
    quoted,
    text,
)
from ..redaction.redactor import PUBLIC_PLACEHOLDER, Redactor
from .names import DisplayNames
from .phrases import conditions, formulas, steps, triggers, values
from .phrases.trigger_and_condition_options import PublicText, RawOrWorded
from .phrases.values import Decimal, Verbatim
from .rich_text import Span, Spans, around, one_line, plain
from .translations import ENGLISH, load_translations

_SEPARATORS = {"arrow": " → ", "comma": ", ", "space": " "}


class ArgumentRenderer:
    """Renders message arguments in one language, with secrets hidden.

    Without a language the text is raw, as in the public JSON keys: English, with ids and bare values.
    """

    def __init__(self, names: DisplayNames, redactor: Redactor, language: str | None) -> None:
        self.names, self.redactor, self.language, self.raw = names, redactor, language, language is None
        self.texts = load_translations(language or ENGLISH)

    def plain(self, argument: Argument, placeholder: str = "") -> str:
        """Render an argument as plain text, without links."""
        return plain(self.spans(argument, placeholder))

    def spans(self, argument: Argument, placeholder: str = "") -> Spans:
        """Render an argument as text with links. `placeholder` lets the redactor tell a name from a value."""
        while simpler := _SIMPLER.get(type(argument)):
            argument = simpler(self, argument)
        if isinstance(argument, Text):
            return self._text(argument, placeholder)
        if isinstance(argument, Listing):
            return self._listing(argument, placeholder)
        if isinstance(argument, NamedTarget):
            return self._named(argument)
        if isinstance(argument, OtherSource):
            return [
                Span(
                    one_line(self.redactor.name(argument.name)),
                    argument.url or self.names.link(NamedTarget(argument.entity_id)),
                )
            ]
        if isinstance(argument, Verbatim):
            return [Span(one_line(argument.text))]
        if isinstance(argument, ValidationMessage):
            shown = self.redactor.complaint(argument.message)
            return self._text(text("complaint_withheld"), "") if shown is None else [Span(shown)]
        if isinstance(argument, PublicText):
            argument, placeholder = argument.text, PUBLIC_PLACEHOLDER
        return [] if argument is None else [Span(one_line(self.redactor.text(str(argument), placeholder)))]

    def _text(self, given: Text, outer: str) -> Spans:
        arguments = dict(given.arguments)
        template = self.texts.get(f"{given.key}_one") if arguments.get("count") == 1 else None
        spans: Spans = []
        for literal, name in _parsed(template or self.texts[given.key]):
            if literal:
                spans.append(literal)
            if name:
                spans += self.spans(arguments[name], outer if given.key == "quoted" else name)
        return spans

    def _listing(self, given: Listing, placeholder: str) -> Spans:
        if len(given.items) == 1:
            return self.spans(given.items[0], placeholder)
        said: dict[str, Spans] = {}
        left_out = 0
        for position, item in enumerate(given.items):
            if len(said) > given.most:
                left_out = len(given.items) - position
                break
            if spans := self.spans(item, placeholder):
                said.setdefault(str(position) if given.joint in _SEPARATORS else plain(spans), spans)
        items = list(said.values())
        if len(items) > given.most:
            items[given.most - 1 :] = [self.spans(text("more", count=len(items) - given.most + 1 + left_out))]
        joined: Spans = []
        for position, spans in enumerate(items):
            if position:
                last = position == len(items) - 1 and given.joint not in _SEPARATORS
                separator = f" {self.texts[given.joint]} " if last else _SEPARATORS.get(given.joint, ", ")
                joined.append(Span(separator))
            joined += spans
        return joined

    def _named(self, named: NamedTarget) -> Spans:
        if label := self.redactor.entity(named.id) or self.redactor.label(self.names.name(named)):
            return [Span(label)]
        return [Span(self.names.raw(named))] if self.raw else self.names.shown(named)

    def _routine(self, routine: Routine) -> Argument:
        if self.raw:
            return quoted(Verbatim(self.redactor.name(routine.name)))
        return quoted(NamedTarget(routine.entity_id))

    def _excerpt(self, given: TemplateExcerpt) -> Verbatim:
        """Quote a template or a line of it. All is redacted first, since part of a secret would be missed."""
        lines = self.redactor.text(given.template).strip().split("\n")
        line = lines[given.line - 1] if 0 < given.line <= len(lines) else ""
        if given.word not in line or not line:
            line = next((each for each in lines if given.word in each), line or lines[0])
        whole = " ".join(" ".join(lines).split())
        return Verbatim(whole if whole == one_line(whole) else around(line, given.word))

    def _run_error(self, given: RunError) -> Argument:
        if (message := self.redactor.run_error(given.message)) is None:
            return text("error_unquoted", name=Verbatim(given.name)) if given.name else text("error_in_trace")
        return Verbatim(message)

    def _timestamp(self, given: Timestamp) -> Text:
        local = dt_util.as_local(dt_util.utc_from_timestamp(given.timestamp))
        time, date = Verbatim(f"{local:%H:%M}"), Verbatim(local.date().isoformat())
        return text("instant_today", time=time) if given.today else text("instant", time=time, date=date)

    def _count(self, count: int) -> Verbatim:
        return Verbatim(f"{count:,}".replace(",", self.texts["thousands_mark"]))

    def _decimal(self, given: Decimal) -> Verbatim:
        return Verbatim(f"{given.number:.10g}".replace(".", self.texts["decimal_mark"]))

    def _time_of_day(self, given: TimeOfDay) -> Verbatim:
        minutes, second = divmod(int(given.seconds), 60)
        clock = f"{minutes // 60:02}:{minutes % 60:02}" + (f":{second:02}" if second else "")
        return Verbatim(self.redactor.seconds(given.seconds, time_of_day=True) or clock)

    def _duration(self, given: Duration) -> Argument:
        label = self.redactor.seconds(given.seconds)
        return Verbatim(label) if label else values.duration(given)


_SIMPLER: dict[type, Callable[[ArgumentRenderer, Any], Argument]] = {
    AttributeName: lambda words, each: values.attribute(words.names.home, each.var),
    WrittenConditions: lambda words, each: conditions.clause(words.names.catalog, each),
    Decimal: ArgumentRenderer._decimal,
    Duration: ArgumentRenderer._duration,
    Effect: lambda _, each: steps.describe_action(each),
    RawOrWorded: lambda words, each: each.raw if words.raw else each.shown,
    TemplateExcerpt: ArgumentRenderer._excerpt,
    Firing: lambda _, each: triggers.trigger(each),
    Timestamp: ArgumentRenderer._timestamp,
    Location: lambda _, each: steps.place(each.path),
    TimeOfDay: ArgumentRenderer._time_of_day,
    Requirement: lambda _, each: formulas.requirement(each),
    Routine: ArgumentRenderer._routine,
    TemplateActions: ArgumentRenderer._routine,
    RunError: ArgumentRenderer._run_error,
    Signal: lambda _, each: steps.describe_action(each),
    Step: lambda _, each: steps.describe_action(each),
    HaTerm: lambda words, each: values.term(words.names.home, each),
    Value: lambda words, each: values.value(words.names.home, words.redactor, each),
    Var: lambda _, each: steps.variable(each),
    int: ArgumentRenderer._count,
}
"""For each type of argument, the function that reduces it to texts, listings, names and user input."""


@cache
def _parsed(template: str) -> list[tuple[Span | None, str | None]]:
    return [(Span(literal) if literal else None, name) for literal, name, _, _ in Formatter().parse(template)]

"""Describes in words what a step does, and where it is in its automation."""

from ...engine.logic.formulas import BEFORE, Var
from ...engine.logic.special_variables import CLOCK, EVENT
from ...engine.model.behaviour import Effect, Signal, Step
from ...engine.model.messages import Argument, AttributeName, Listing, NamedTarget, Text, Value, listing, text
from .trigger_and_condition_options import PublicText

_PLACE_DEPTH = 8
_PARTS = {"and": "conditions", "or": "conditions", "not": "conditions", "condition": "conditions"}


def describe_action(subject: Effect | Signal | Step) -> Text:
    """Describe what a step, effect or signal does, as in "sets Hall light to On"."""
    if isinstance(subject, Step):
        return text("deed_runs", action=subject.action)
    if isinstance(subject, Signal) and subject.channel.name == "system_log_event":
        return text("deed_logs" if subject.step.action == "system_log.write" else "deed_fails")
    if isinstance(subject, Signal):
        kind, name = subject.channel
        return text("deed_publishes", topic=name) if kind == "mqtt" else text("deed_fires", event=name)
    if subject.relative:
        return text("deed_toggles" if subject.toggles else "deed_changes", what=subject.var)
    return text("deed_sets", what=subject.var, value=Value(subject.var, subject.value))


def variable(var: Var) -> Argument:
    """Describe a state, attribute or trigger field, as in "the brightness of Hall light"."""
    if var.entity == EVENT:
        return text("trigger_field", field=var.attribute.removeprefix("data."))
    if var[:2] == CLOCK[:2]:
        return text("the_time")
    what: Argument = NamedTarget(var.entity)
    if var.attribute:
        what = text("attribute_of", attribute=AttributeName(var), entity=what)
    return text("before_the_change", what=what) if var.when == BEFORE else what


def place(path: str) -> Listing:
    """Describe a path: `actions/0/choose/1/sequence/0` becomes "action 1, option 2, step 1"."""
    parts: list[Argument] = []
    for part in path.split("/"):
        if part.isdecimal():
            parts[-1] = text("numbered", what=parts[-1], number=int(part) + 1)
        else:
            parts.append(text(f"place_{_PARTS.get(part, part)}"))
    if path.rpartition("/")[2] == "conditions":
        parts[-1] = text("place_all_conditions")
    if len(parts) > _PLACE_DEPTH:
        parts[_PLACE_DEPTH // 2 : -_PLACE_DEPTH // 2] = [PublicText("…")]
    return listing(parts, "comma", _PLACE_DEPTH + 1)

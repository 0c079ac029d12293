"""A script renders the templates in an action's data, a draft's too, before the action sees them."""

from homeassistant.helpers.script import script_stack_cv

from ..client.draft import Draft
from ..client.paths import place, walk
from ..engine.syntax.jinja import is_template
from ..errors import refusal

_TEMPLATES = ("value_template", "wait_template")
_TESTS = ("and", "condition", "conditions", "if", "not", "or", "until", "while")
_VALUES = frozenset({"data", "event_data", "for_each", "trigger_variables", "variables"})


def refuse_rendered(draft: Draft) -> None:
    """Only where a template must stand can one tell that it is gone. Tools > Actions runs a script too."""
    if not script_stack_cv.get():
        return
    for path, value in walk(draft):
        key = next((each for each in reversed(path) if isinstance(each, str)), None)
        is_verdict = key in _TESTS and _VALUES.isdisjoint(path) and str(value) in ("True", "False")
        if is_verdict or (key in _TEMPLATES and path[-1] == key and not is_template(value)):
            raise refusal("rendered_draft", place=place(path))

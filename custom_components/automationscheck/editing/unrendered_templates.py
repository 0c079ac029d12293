"""Recovers a draft's templates, which Home Assistant renders in action data before the action sees them."""

import re
from typing import Any

from homeassistant.core import ServiceCall
from homeassistant.helpers.script import script_stack_cv
from homeassistant.helpers.template import Template
from homeassistant.helpers.trace import trace_path_get

from ..client.draft import Draft
from ..engine.config.jinja import is_template
from ..engine.config.walk import last_name, path_text, walk
from ..engine.edits.operations import at
from ..errors import refusal
from ..load.ha_internals.private_attributes import calling_script

_TEMPLATES = ("value_template", "wait_template")
_TESTS = ("and", "condition", "conditions", "if", "not", "or", "until", "while")
_VALUES = frozenset({"data", "event_data", "for_each", "trigger_variables", "variables"})
_RAW_TAG = re.compile(r"\{%[-+]?\s*(?:end)?raw\s*[-+]?%\}")


def typed_under_tools(call: ServiceCall) -> Any:
    """Return the call's draft as typed under Settings > Tools > Actions, or None if it came another way.

    That page runs a script of one step, which still holds the templates. In a script that the user wrote,
    they may be meant to fill the draft in, so there they stay rendered.
    """
    script = calling_script(call.hass)
    if script is None or script.domain != "websocket_api":
        return None
    try:
        keys = tuple(int(key) if key.isdecimal() else key for key in trace_path_get().split("/"))
        step = at(script.sequence, keys)
        written = (step.get("data_template") or step["data"])["automation"]
    except LookupError, TypeError:
        return None
    is_computed = isinstance(written, Template) and written.template.startswith("{{")
    if is_computed or step.get("action") != f"{call.domain}.{call.service}":
        return None
    return _as_typed(written, call.data["automation"])


def _as_typed(written: Any, rendered: Any) -> Any:
    if isinstance(written, Template):
        typed, raw_tags = _RAW_TAG.subn("", written.template)
        # One that prints a template, as with `{{ '{{' }}`, was escaped on purpose.
        return rendered if is_template(rendered) and not raw_tags else typed
    if isinstance(written, dict):
        given = rendered if isinstance(rendered, dict) else {}
        return {
            _as_typed(key, None): _as_typed(item, None if isinstance(key, Template) else given.get(key))
            for key, item in written.items()
        }
    if isinstance(written, list):
        return [_as_typed(item, rendered and rendered[index]) for index, item in enumerate(written)]
    return written


def refuse_rendered(draft: Draft) -> None:
    """Raise if a draft sent by a script has a rendered result where only a template makes sense."""
    if not script_stack_cv.get():
        return
    for path, value in walk(draft):
        key = last_name(path)
        is_rendered_test = key in _TESTS and _VALUES.isdisjoint(path) and str(value) in ("True", "False")
        if is_rendered_test or (key in _TEMPLATES and path[-1] == key and not is_template(value)):
            raise refusal("rendered_draft", place=path_text(path))

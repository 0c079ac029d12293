"""Whether an edit may decide which entity or action a step gets. Such an edit is never made unasked."""

from homeassistant.core import valid_entity_id

from ..config.jinja import templates_in
from ..config.keys import ACTION_KEYS, DATA_KEYS, TARGET_KEYS, VARIABLE_KEYS
from ..config.walk import last_name
from ..model.home import Routine
from .context import FixContext
from .operations import Edit, Rename, at

_AIMING = (*ACTION_KEYS, "entities", "scene", "target", *TARGET_KEYS)
_VARIABLES = frozenset({"for_each", *VARIABLE_KEYS})
_DATA = frozenset(DATA_KEYS)
_EVENT_DATA = frozenset({"event_data", "event_data_template"})


def changes_target(case: FixContext, routine: Routine, edit: Edit) -> bool:
    """Directly, or through a value that a template in a target could read."""
    if last_name(edit.keys) in _AIMING or not _EVENT_DATA.isdisjoint(edit.keys):
        return True
    if isinstance(edit, Rename) and valid_entity_id(str(at(routine.config, edit.keys))):
        return True
    runs = [each for each in case.graph.behaviours if routine is each.routine or routine in each.called]
    readers = (
        {script for each in runs for script in each.called} if not _DATA.isdisjoint(edit.keys) else set()
    )
    if not _VARIABLES.isdisjoint(edit.keys):
        readers = {reader for each in runs for reader in (each.routine, *each.called)}
    return any(last_name(site.keys) in _AIMING for each in readers for site in templates_in(each.config))

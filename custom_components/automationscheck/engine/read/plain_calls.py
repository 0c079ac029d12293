"""A shortcut for the commonest call: one device is switched or moved, without data.

It records just what `ActionCall` would, and leaves to that any call in which there could be a flaw.
"""

from dataclasses import dataclass
from typing import Any, cast

from .. import limits
from ..domains.actions import ACTIONS, Call
from ..domains.capabilities import LIMITS
from ..domains.states import is_helper
from ..model.behaviour import Asked, Effect
from ..model.location import Location
from ..syntax.nodes import Node
from ..templates.symbols import UNDEFINED
from ..templates.world import World
from .calls import CALLS, settled
from .plain_tests import only_entity
from .requests import bare_request
from .scope import Scope

# Without data, what these set depends on nothing in the home.
_NAMES = ("turn_on", "turn_off", "open_cover", "close_cover", "open_valve", "close_valve")
_KEYS = frozenset({"action", "alias", "data", "metadata", "service", "target"})


@dataclass(frozen=True, slots=True)
class _Command:
    action: str
    domain: str
    settings: tuple[tuple[str, Any], ...]
    """Each property, and its new value."""
    asked: tuple[Asked, ...]


def _command(domain: str, name: str) -> _Command:
    """Without a world, so that a setter which does look at the home fails on import."""
    action, call = f"{domain}.{name}", Call(cast(World, None), "", lambda _: UNDEFINED, has_data=False)
    writes = [write for setter in ACTIONS[domain][name] for write in setter(call)]
    settings = tuple((each.attribute, settled(each.value)) for each in writes if each.value is not UNDEFINED)
    return _Command(action, domain, settings, bare_request(action))


_COMMANDS = {
    f"{domain}.{name}": _command(domain, name)
    for domain, table in ACTIONS.items()
    for name in _NAMES
    if name in table and not is_helper(domain) and f"{domain}.{name}" not in LIMITS
}


def plain_call(scope: Scope, node: Node) -> bool:
    """Read a call if it is such a one, and say whether it was."""
    config, reading = node.config, scope.reading
    written, target = config.get("action") or config.get("service"), config.get("target")
    if not isinstance(written, str) or not (command := _COMMANDS.get(written)):
        return False
    if not isinstance(target, dict) or len(target) != 1:
        return False
    if len(config) > 2 and not (_KEYS.issuperset(config) and config.get("data", {}) == {}):
        return False
    action, domain, entity_id = command.action, command.domain, only_entity(reading, target)
    if entity_id.partition(".")[0] != domain or reading.catalog.plain_states(entity_id) is None:
        return False
    known = reading.catalog.action(action)
    if not known or known.domain != domain or known.features or known.response == "only":
        return False
    if reading.is_heard(CALLS) or len(reading.effects) > limits.EFFECTS:
        return False

    step = scope.step(Location(scope.routine, node.path), action)
    step.asked = command.asked
    reading.steps.append(step)
    reading.changing.setdefault(step.location, True)
    for attribute, value in command.settings if step.guard.firings & reading.bits else ():
        reading.effects.append(Effect(step, entity_id, attribute, value, step.guard))
        reading.sources.budget.spend(limits.STEP_WORK)
    scope.memory = scope.memory.overtaken()
    reading.when += 1
    reading.instant = None
    return True

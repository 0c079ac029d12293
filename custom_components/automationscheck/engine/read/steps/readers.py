"""Maps each kind of step to the function that reads it, and reads the simplest kinds."""

from typing import Any

from homeassistant.helpers import config_validation as cv

from ...config.tree_nodes import Node
from ...domains import device_automations
from ...logic.formulas import TRUE
from ...model.messages import text
from ...templates.evaluate.symbols import unknown
from ..calls.action_call import ActionCall
from ..scope import Scope
from .branches import read_choose, read_if, read_parallel, read_sequence
from .calls import read_call
from .repeats import read_repeat
from .waits import read_delay, read_wait
from .walker import GOES_ON, BlockOutcome, StepReader, StepWalker


def _call(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    return read_call(walker, scope, step.config, step.path)


def _device_action(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    scope.refer("device_id", str(step.config["device_id"]))
    return read_call(walker, scope, device_automations.plain_action(step.config), step.path, written=False)


def _variables(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    scope.assign(step.config["variables"])
    scope.stop_on_error(step.config)
    return GOES_ON


def _stop(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    response: Any = {}
    if (name := step.config.get("response_variable")) and not step.config.get("error"):
        # Evaluate it as a template, so that an undefined name is reported as for any other variable.
        response = scope.value(f"{{{{ {name} }}}}") if str(name).isidentifier() else unknown(name)
    scope.builder.responses.append((scope.guard, response))
    return BlockOutcome(stops=TRUE)


def _response(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    scope.value(step.config["set_conversation_response"])
    ActionCall(scope, step.config, step.path).step(text("step_response"), TRUE)
    return GOES_ON


def _event(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    ActionCall(scope, step.config, step.path).fire()
    return GOES_ON


READERS: dict[str, StepReader] = {
    cv.SCRIPT_ACTION_ACTIVATE_SCENE: lambda walker, scope, step: read_call(
        walker, scope, {"action": "scene.turn_on", "entity_id": step.config["scene"]}, step.path
    ),
    cv.SCRIPT_ACTION_CALL_SERVICE: _call,
    cv.SCRIPT_ACTION_CHOOSE: read_choose,
    cv.SCRIPT_ACTION_DELAY: read_delay,
    cv.SCRIPT_ACTION_DEVICE_AUTOMATION: _device_action,
    cv.SCRIPT_ACTION_FIRE_EVENT: _event,
    cv.SCRIPT_ACTION_IF: read_if,
    cv.SCRIPT_ACTION_PARALLEL: read_parallel,
    cv.SCRIPT_ACTION_REPEAT: read_repeat,
    cv.SCRIPT_ACTION_SEQUENCE: read_sequence,
    cv.SCRIPT_ACTION_SET_CONVERSATION_RESPONSE: _response,
    cv.SCRIPT_ACTION_STOP: _stop,
    cv.SCRIPT_ACTION_VARIABLES: _variables,
    cv.SCRIPT_ACTION_WAIT_FOR_TRIGGER: read_wait,
    cv.SCRIPT_ACTION_WAIT_TEMPLATE: read_wait,
}

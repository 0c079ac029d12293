"""Why an automation was not created. `ha_client` exports these."""

import re


class ClientError(Exception):
    """The base of them all."""

    config_id: str | None = None
    """The id that was being saved. After a lost reply, retry with it and `force_new=False`."""


class InvalidYamlError(ClientError):
    """The text is not the YAML of one automation, or is past a limit."""


class MultipleAutomationsError(InvalidYamlError):
    """The text holds several automations."""


class InvalidAutomationError(ClientError):
    """Home Assistant's validation refused the automation."""


class RedeployError(ClientError):
    """The id does not lead to exactly one place in `automations.yaml`."""


class NotLoadedError(ClientError):
    """The automation was saved but did not load, so the save was taken back if it could be."""


class UnreadableFileError(ClientError):
    """`automations.yaml` cannot be read, or is no list of automations."""


class AuthenticationError(ClientError):
    """Home Assistant does not accept the token."""


class NotAdminError(AuthenticationError):
    """The token is valid, but not an administrator's."""


class CannotConnectError(ClientError):
    """Home Assistant could not be reached."""


class RequestTimeoutError(CannotConnectError):
    """Home Assistant did not answer in time."""


class ResponseError(ClientError):
    """Home Assistant refused an action, or the answer was not one that it gives."""


class MalformedAutomationError(InvalidAutomationError, ResponseError):
    """The automation crashed the editor's validation. Callers know that HTTP 500 as a `ResponseError`."""


NOT_INCLUDED = (
    "Most likely automations.yaml is not included: "
    "configuration.yaml needs `automation: !include automations.yaml`"
)
_YAML_MARK = re.compile(r'^  in "(.+\.ya?ml)", line (\d+)', re.MULTILINE)


def reload_failed(message: str) -> str:
    """Of Home Assistant's message only the file and line are kept, since the rest can quote a secret."""
    marks = _YAML_MARK.findall(message)
    place = " at {}, line {}".format(*marks[-1]) if marks else ""
    return (
        f"It could not reload its automations because of a fault in the configuration{place}. "
        "Run automation.reload to see its own message"
    )

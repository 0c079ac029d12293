"""The exceptions of the REST client. `ha_client` exports them."""

import re


class ClientError(Exception):
    """The base class of all errors that the client raises."""

    config_id: str | None = None
    """The id that was being saved. After a lost reply, retry with it and `force_new=False`."""


class InvalidYamlError(ClientError):
    """The text is not the YAML of one automation, or exceeds a size limit."""


class MultipleAutomationsError(InvalidYamlError):
    """The text holds several automations."""


class InvalidAutomationError(ClientError):
    """Home Assistant's validation refused the automation."""


class RedeployError(ClientError):
    """The automation to update cannot be identified, or is not in `automations.yaml` exactly once."""


class NotLoadedError(ClientError):
    """The automation was saved but did not load, so the save was undone where possible."""


class UnreadableFileError(ClientError):
    """`automations.yaml` cannot be read, or is not a list of automations."""


class AuthenticationError(ClientError):
    """Home Assistant does not accept the token."""


class NotAdminError(AuthenticationError):
    """The token is valid, but not an administrator's."""


class CannotConnectError(ClientError):
    """Home Assistant could not be reached."""


class RequestTimeoutError(CannotConnectError):
    """Home Assistant did not answer in time."""


class ResponseError(ClientError):
    """Home Assistant refused an action, or the response did not have the expected shape."""


class MalformedAutomationError(InvalidAutomationError, ResponseError):
    """The automation crashed the editor's validation. Callers know that HTTP 500 as a `ResponseError`."""


NOT_INCLUDED = (
    "Most likely automations.yaml is not included: "
    "configuration.yaml needs `automation: !include automations.yaml`"
)
_YAML_MARK = re.compile(r'^  in "(.+\.ya?ml)", line (\d+)', re.MULTILINE)


def reload_failed(message: str) -> str:
    """Describe a failed reload by file and line only, since Home Assistant's message can quote a secret."""
    marks = _YAML_MARK.findall(message)
    place = " at {}, line {}".format(*marks[-1]) if marks else ""
    return (
        f"It could not reload its automations because of a fault in the configuration{place}. "
        "Run automation.reload to see its own message"
    )

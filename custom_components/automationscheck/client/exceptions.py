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
    """The editor cannot read `automations.yaml`."""

    def __init__(self) -> None:
        """Home Assistant's own message could quote the file, so it is left out."""
        super().__init__(
            "Home Assistant's editor cannot read automations.yaml, so nothing was saved. "
            "It must be a valid YAML list of automations with no !secret in it"
        )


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


# The client knows a crash by this, since a refusal over REST has only its message.
WRONG_TYPE_OR_SIZE = "A value has the wrong type or size"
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


def not_loaded(reason: str, *, taken_back: bool) -> NotLoadedError:
    """Tells whether the automation is still in the file."""
    outcome = (
        "so the save was taken back"
        if taken_back
        else "and the save could not be taken back, so it may still be in automations.yaml"
    )
    return NotLoadedError(f"Home Assistant did not load the saved automation, {outcome}. {reason}")

"""Why an automation was not created. `ha_client` exports these."""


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
    """The automation was saved but did not load, so the save was taken back."""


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


NOT_INCLUDED = (
    "Home Assistant did not load the saved automation, so the save was taken back. Most likely "
    "automations.yaml is not included: configuration.yaml needs `automation: !include automations.yaml`"
)
RELOAD_FAILED = "Home Assistant could not reload its automations, so the save was taken back"

"""The public names of the REST client. Importing them imports nothing of Home Assistant's."""

from .client.exceptions import (
    AuthenticationError,
    CannotConnectError,
    ClientError,
    InvalidAutomationError,
    InvalidYamlError,
    MultipleAutomationsError,
    NotAdminError,
    NotLoadedError,
    RedeployError,
    RequestTimeoutError,
    ResponseError,
    UnreadableFileError,
)
from .client.rest import HomeAssistantClient

__all__ = [
    "AuthenticationError",
    "CannotConnectError",
    "ClientError",
    "HomeAssistantClient",
    "InvalidAutomationError",
    "InvalidYamlError",
    "MultipleAutomationsError",
    "NotAdminError",
    "NotLoadedError",
    "RedeployError",
    "RequestTimeoutError",
    "ResponseError",
    "UnreadableFileError",
]

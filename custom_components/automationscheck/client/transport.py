"""Sends the REST client's HTTP requests, with retries and with errors that never contain the token."""

import asyncio
from http import HTTPStatus
from typing import Any, NamedTuple

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from .exceptions import (
    AuthenticationError,
    CannotConnectError,
    NotAdminError,
    RequestTimeoutError,
    ResponseError,
)

_GATEWAY_ERRORS = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)


class Reply(NamedTuple):
    """An HTTP response from Home Assistant. `body` is None unless it is JSON."""

    status: int
    body: Any
    repeated: bool = False
    """Whether an earlier try of the request may have been carried out too."""

    @property
    def message(self) -> str | None:
        """The `message` in the response's body, if it has one."""
        message = self.body.get("message") if isinstance(self.body, dict) else None
        return message if isinstance(message, str) else None

    @property
    def done(self) -> bool:
        """Whether the response is the editor's confirmation that it changed the file."""
        result = self.body.get("result") if isinstance(self.body, dict) else None
        return self.status == HTTPStatus.OK and result == "ok"

    def expect[T](self, kind: type[T]) -> T:
        """Return the body if the status is 200 and the body has this type, or raise `ResponseError`."""
        if self.status == HTTPStatus.OK and isinstance(self.body, kind):
            return self.body
        raise self.unexpected()

    def unexpected(self) -> ResponseError:
        """Return the error to raise for a refused request or a body of the wrong shape."""
        fallback = f"Unexpected answer (HTTP {self.status}); is this Home Assistant?"
        return ResponseError(self.message or fallback)


class Transport:
    """Sends authenticated requests to the REST API of one Home Assistant."""

    def __init__(
        self,
        url: str,
        token: str,
        session: aiohttp.ClientSession | None,
        timeout: float,
        pauses: tuple[float, ...],
    ) -> None:
        """Validate the address and the token. A session that the caller passes in is never closed."""
        self.url = URL(url)
        if self.url.scheme not in ("http", "https") or not self.url.host or self.url.user or self.url.query:
            raise ValueError("The address must look like http://homeassistant.local:8123")
        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise AuthenticationError("The access token is empty or holds characters that no token has")
        self._token = token
        self._session = session
        self._owns_session = session is None
        self._timeout = aiohttp.ClientTimeout(total=timeout)
        self._pauses = pauses

    async def close(self) -> None:
        """Close the HTTP session, unless the caller passed it in."""
        if self._owns_session and self._session:
            await self._session.close()
            self._session = None

    async def request(self, method: str, path: str, body: object = None, *, repeatable: bool = True) -> Reply:
        """Send a request to an encoded `path`. Unless `repeatable`, retry only if it was never sent."""
        for tries, pause in enumerate((*self._pauses, None)):
            # aiohttp's exceptions carry the request's headers, so none is chained to ours.
            try:
                reply = await self._send(method, path, body)
            except TimeoutError:
                message = f"{self.url} did not answer within {self._timeout.total:g} seconds"
                error: CannotConnectError = RequestTimeoutError(message)
                break
            except aiohttp.ClientConnectorError as err:
                error = CannotConnectError(f"Cannot connect to {self.url}: {err.os_error}")
            except (aiohttp.ClientError, HttpProcessingError) as err:
                error = CannotConnectError(f"The connection to {self.url} broke ({type(err).__name__})")
                if not repeatable:
                    break
            else:
                if reply.status not in _GATEWAY_ERRORS:
                    return await self._authorised(reply._replace(repeated=tries > 0), path)
                error = CannotConnectError(f"{self.url} is unavailable (HTTP {reply.status})")
                if not repeatable:
                    break
            if pause is not None:
                await asyncio.sleep(pause)
        raise error

    async def _authorised(self, reply: Reply, path: str) -> Reply:
        if reply.status == HTTPStatus.FORBIDDEN:
            raise AuthenticationError("Access is forbidden; Home Assistant may have banned this address")
        if reply.status != HTTPStatus.UNAUTHORIZED:
            return reply
        if path == "":
            raise AuthenticationError("Home Assistant does not accept the access token")
        # A bad token and a non-administrator get the same 401, but any valid token may read the API's root.
        await self.request("GET", "")
        raise NotAdminError("The access token is not an administrator's")

    async def _send(self, method: str, path: str, body: object) -> Reply:
        self._session = self._session or aiohttp.ClientSession()
        async with self._session.request(
            method,
            URL(f"{str(self.url).rstrip('/')}/api/{path}", encoded=True),
            json=body,
            headers={"Authorization": f"Bearer {self._token}"},
            timeout=self._timeout,
            allow_redirects=False,
            raise_for_status=False,
        ) as response:
            try:
                return Reply(response.status, await response.json())
            except aiohttp.ContentTypeError, ValueError, LookupError, RecursionError:
                # The last two are for a charset that is not one of text, and for deep nesting.
                return Reply(response.status, None)

"""The actions of an instance: what is registered, and what their schemas say to a request."""

import asyncio
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import wait
from functools import partial
import threading
from typing import NamedTuple

from homeassistant.core import HomeAssistant, Service

from ...engine.model.inventory import ActionInfo, SchemaError, SchemaRequest, SchemaValidator
from ..ha_internals import private_attributes
from ..pacing import paced
from .partial_validation import PartialValidator, field_names

_POLL = 0.05


class _Registered(NamedTuple):
    service: Service
    action: ActionInfo
    examiner: PartialValidator | None


class RegisteredActions:
    """Keeps what it has worked out for as long as the same schema is registered."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._registered: dict[str, _Registered] = {}
        self._answers: dict[tuple[PartialValidator, SchemaRequest], SchemaError | None] = {}
        self._earlier_answers: dict[tuple[PartialValidator, SchemaRequest], SchemaError | None] = {}

    async def async_read(self, awaited: Container[str] = ()) -> tuple[dict[str, ActionInfo], SchemaValidator]:
        """An action that is away only for now stays, or what is wrong with its calls would come and go."""
        services = {
            f"{domain}.{name}": service
            for domain, named in self._hass.services.async_services().items()
            for name, service in named.items()
        }
        known = self._registered
        now = {name: each for name, each in known.items() if name in awaited or name.split(".")[0] in awaited}
        async for name, service in paced(services.items()):
            old = known.get(name)
            now[name] = old if old and old.service is service else self._describe(service, old)
        self._registered = now
        if self._answers:
            self._earlier_answers, self._answers = self._answers, {}
        return {name: each.action for name, each in now.items()}, partial(self._judge, now)

    def _describe(self, service: Service, old: _Registered | None) -> _Registered:
        domain, features = private_attributes.entity_action(self._hass, service)
        fields = tuple(dict.fromkeys(field_names(service.schema)))
        action = ActionInfo(domain, features, service.supports_response.value, fields)
        if old and old.service.schema is service.schema:
            return _Registered(service, action, old.examiner)
        return _Registered(service, action, PartialValidator(service.schema) if service.schema else None)

    def _judge(
        self,
        registered: Mapping[str, _Registered],
        requests: Sequence[SchemaRequest],
        stop: Callable[[], None],
    ) -> list[SchemaError | None]:
        # The event loop may start a new round meanwhile.
        answers, earlier = self._answers, self._earlier_answers
        cases = {
            request: (each.examiner, request)
            for request in requests
            if (each := registered.get(request.action)) and each.examiner
        }
        answers.update({case: earlier[case] for case in cases.values() if case in earlier})
        new = [case for case in cases.values() if case not in answers]

        async def async_answer() -> None:
            async for examiner, request in paced(new):
                answers[examiner, request] = examiner.refusal(request)

        loop = self._hass.loop
        if threading.get_ident() == self._hass.loop_thread_id or not loop.is_running():
            for examiner, request in new:
                stop()
                answers[examiner, request] = examiner.refusal(request)
        elif new:
            stop()
            future = asyncio.run_coroutine_threadsafe(async_answer(), loop)
            try:
                while wait([future], _POLL).not_done and not future.cancelled() and loop.is_running():
                    stop()
            finally:
                future.cancel()
        return [answers.get(cases[request]) if request in cases else None for request in requests]

"""Lists the actions that are registered in Home Assistant, and validates calls against their schemas."""

import asyncio
from collections.abc import Callable, Container, Sequence
from concurrent.futures import wait
from functools import partial
import threading
from typing import NamedTuple

from homeassistant.core import HomeAssistant, Service

from ...engine.domains.states import domain_of
from ...engine.model.inventory import ActionInfo, SchemaError, SchemaRequest, SchemaValidator
from ..ha_internals import private_attributes
from ..yield_to_event_loop import paced
from .partial_validation import PartialValidator, field_names

_POLL_SECONDS = 0.05


class _Registered(NamedTuple):
    service: Service
    action: ActionInfo
    validator: PartialValidator | None


class RegisteredActions:
    """Describes the registered actions, and caches validation results while a schema stays the same."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._registered: dict[str, _Registered] = {}
        self._answers: dict[tuple[PartialValidator, SchemaRequest], SchemaError | None] = {}
        self._earlier_answers: dict[tuple[PartialValidator, SchemaRequest], SchemaError | None] = {}

    async def async_read(self, awaited: Container[str] = ()) -> tuple[dict[str, ActionInfo], SchemaValidator]:
        """Return the registered actions by name, and a function that validates calls to them."""
        # An `awaited` action is kept while it is absent, or the findings on its calls would flicker.
        services = {
            f"{domain}.{name}": service
            for domain, named in self._hass.services.async_services().items()
            for name, service in named.items()
        }
        known = self._registered
        absent = known.keys() - services.keys()
        current = {
            name: known[name] for name in sorted(absent) if name in awaited or domain_of(name) in awaited
        }
        async for name, service in paced(services.items()):
            old = known.get(name)
            current[name] = old if old and old.service is service else self._describe(service, old)
        self._registered = current
        if self._answers:
            self._earlier_answers, self._answers = self._answers, {}
        return {name: each.action for name, each in current.items()}, partial(self._validate, current)

    def _describe(self, service: Service, old: _Registered | None) -> _Registered:
        domain, features = private_attributes.entity_action(self._hass, service)
        fields = tuple(dict.fromkeys(field_names(service.schema)))
        action = ActionInfo(domain, features, service.supports_response.value, fields)
        if old and old.service.schema is service.schema:
            return _Registered(service, action, old.validator)
        return _Registered(service, action, PartialValidator(service.schema) if service.schema else None)

    def _validate(
        self, registered: dict[str, _Registered], requests: Sequence[SchemaRequest], stop: Callable[[], None]
    ) -> list[SchemaError | None]:
        # The event loop may take a new snapshot meanwhile, which swaps these two caches.
        answers, earlier = self._answers, self._earlier_answers
        cache_keys = {
            request: (each.validator, request)
            for request in requests
            if (each := registered.get(request.action)) and each.validator
        }
        answers.update({key: earlier[key] for key in cache_keys.values() if key in earlier})
        new = [key for key in cache_keys.values() if key not in answers]

        async def async_validate_new() -> None:
            async for validator, request in paced(new):
                answers[validator, request] = validator.refusal(request)

        loop = self._hass.loop
        if threading.get_ident() == self._hass.loop_thread_id or not loop.is_running():
            for validator, request in new:
                stop()
                answers[validator, request] = validator.refusal(request)
        elif new:
            stop()
            future = asyncio.run_coroutine_threadsafe(async_validate_new(), loop)
            try:
                while wait([future], _POLL_SECONDS).not_done and not future.cancelled() and loop.is_running():
                    stop()
            finally:
                future.cancel()
        return [answers.get(cache_keys[request]) if request in cache_keys else None for request in requests]

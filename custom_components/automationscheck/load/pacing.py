"""Long work on the event loop, cut into short stretches."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from time import perf_counter

_STRETCH = 0.004


async def paced[T](items: Iterable[T]) -> AsyncIterator[T]:
    """Yield the items as they are now, letting other tasks run every few milliseconds."""
    deadline = perf_counter() + _STRETCH
    for item in list(items):
        yield item
        if perf_counter() > deadline:
            await asyncio.sleep(0)
            deadline = perf_counter() + _STRETCH

"""Splits long loops on the event loop into short slices, so that other tasks can run."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from time import perf_counter

_SLICE_SECONDS = 0.004


async def paced[T](items: Iterable[T]) -> AsyncIterator[T]:
    """Iterate over a copy of the items, letting other tasks run every few milliseconds."""
    deadline = perf_counter() + _SLICE_SECONDS
    for item in list(items):
        yield item
        if perf_counter() > deadline:
            await asyncio.sleep(0)
            deadline = perf_counter() + _SLICE_SECONDS

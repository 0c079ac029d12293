"""Keeps what was worked out about an object that never changes, for as long as the object lives."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary


def weak_cache[K, T](work_out: Callable[[K], T]) -> Callable[[K], T]:
    """Cache a function of one source or behaviour. An unchanged one is the same object in the next check.

    The result must not refer back to the argument, or neither would ever be freed.
    """
    known: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    @wraps(work_out)
    def cached(key: K) -> T:
        if (found := known.get(key)) is None:
            found = known[key] = work_out(key)
        return found

    return cached

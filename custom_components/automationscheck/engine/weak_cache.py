"""Keeps what was worked out about an object that never changes, for as long as the object lives."""

from collections.abc import Callable
from functools import wraps
from weakref import WeakKeyDictionary


def weak_cache[K, T](work_out: Callable[[K], T]) -> Callable[[K], T]:
    """Decorate a function of one source or behaviour. Its result must not refer back to the argument.

    An unchanged source or behaviour is the same object in the next check, which so has nothing to work out.
    """
    known: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    @wraps(work_out)
    def cached(key: K) -> T:
        if (found := known.get(key)) is None:
            found = known[key] = work_out(key)
        return found

    return cached

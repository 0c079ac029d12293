"""The place in the configuration at which something stands."""

from typing import NamedTuple

from .home import Routine, Source


class Location(NamedTuple):
    """A place in a source, such as a step of an automation or an entity of a scene."""

    source: Source
    path: str
    """The way to it, such as `actions/0/choose/1/sequence/0`. It is empty for the source as a whole.

    The first key is in today's spelling, a single value counts as a list of one,
    and nested trigger lists are flattened.
    """

    @property
    def routine(self) -> Routine:
        """The source of a place that is known to be in an automation or a script."""
        assert isinstance(self.source, Routine)
        return self.source

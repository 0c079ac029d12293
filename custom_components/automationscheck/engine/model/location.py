"""Defines the location of a trigger, condition or step in the configuration."""

from typing import NamedTuple

from .home import Routine, Source


class Location(NamedTuple):
    """A place in a source, such as a step of an automation or an entity of a scene."""

    source: Source
    path: str
    """The path within the source, such as `actions/0/choose/1/sequence/0`, or "" for the whole source.

    The first key is in today's spelling, a single value counts as a list of one,
    and nested trigger lists are flattened.
    """

    @property
    def routine(self) -> Routine:
        """The location's source, which must be an automation or a script."""
        assert isinstance(self.source, Routine)
        return self.source

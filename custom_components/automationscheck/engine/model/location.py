"""Where in an automation or script something stands."""

from typing import NamedTuple

from .home import Routine


class Location(NamedTuple):
    """A trigger, condition or step."""

    routine: Routine
    path: str
    """Such as `actions/0/choose/1/sequence/0`.

    The first key is in today's spelling, a single value counts as a list of one,
    and nested trigger lists are flattened. Empty for the routine as a whole.
    """

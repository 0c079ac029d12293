"""The secrets and environment variables that were looked up while loading."""

from collections.abc import Hashable
import re
from typing import Any

from ...engine.logic.values import canonical
from ...present.secrets import Labelled, leaves


class UsedSecrets:
    """Knows each value by the way it was written, such as `!secret alarm_code`."""

    def __init__(self) -> None:
        self._labels: dict[Hashable, tuple[Any, str]] = {}

    def add(self, written: str, value: Any) -> None:
        """Remember a value that was looked up."""
        self._labels |= {canonical(leaf): (leaf, written) for leaf in leaves(value)}

    def narrow_to(self, config: Any) -> None:
        """Forget those that only other integrations use."""
        self._labels = {canonical(value): (value, written) for value, written in self.within(config)}

    def within(self, config: Any) -> Labelled:
        """Those that a piece of configuration holds."""
        if not self._labels:
            return []
        return list(filter(None, (self._labels.get(canonical(leaf)) for leaf in leaves(config))))

    def scrub(self, notice: str) -> str:
        """For notices, which quote YAML's and Home Assistant's messages."""
        for value, written in sorted(self._labels.values(), key=lambda each: -len(str(each[0]))):
            if text := str(value).strip():
                notice = re.sub(
                    rf"(?<!\w){re.escape(text)}(?!\w)", written.replace("\\", ""), notice, flags=re.I
                )
        return notice

"""The ids of ignored findings. Repairs forgets an Ignore with its repair, so they are stored here too."""

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.storage import Store

from ..const import DOMAIN

_SAVE_DELAY = 1


class Ignored:
    """A stored set of ids."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Empty until loaded."""
        self.ids: frozenset[str] = frozenset()
        self._store: Store[dict[str, list[str]]] = Store(hass, 1, f"{DOMAIN}.ignored", atomic_writes=True)
        self._changed = False

    async def async_load(self) -> None:
        """Read the stored ids."""
        if data := await self._store.async_load():
            self.ids = frozenset(data["ids"])

    @callback
    def async_set(self, finding_id: str, ignore: bool) -> bool:
        """Return whether anything changed."""
        if (finding_id in self.ids) == ignore:
            return False
        self.ids ^= {finding_id}
        self._changed = True
        self._store.async_delay_save(self._data, _SAVE_DELAY)
        return True

    async def async_flush(self) -> None:
        """Write now: after a reload, another instance reads the file."""
        if self._changed:
            await self._store.async_save(self._data())

    async def async_remove(self) -> None:
        """Delete the file."""
        await self._store.async_remove()

    def _data(self) -> dict[str, list[str]]:
        return {"ids": sorted(self.ids)}

"""Keeps the suggestions that wait for approval, in memory only."""

from datetime import datetime, timedelta
from uuid import uuid4

from homeassistant.core import HomeAssistant
from homeassistant.helpers.singleton import singleton
from homeassistant.util import dt as dt_util

from ..client.draft import Draft
from ..const import DOMAIN
from ..errors import refusal

MAX_PENDING = 20
LIFETIME = timedelta(hours=1)


@singleton(f"{DOMAIN}_suggestions")
def _pending(hass: HomeAssistant) -> dict[str, tuple[datetime, Draft]]:
    return {}


def keep(hass: HomeAssistant, draft: Draft) -> str:
    """Store a draft and return its suggestion id. The oldest is dropped when there are too many."""
    pending = _pending(hass)
    pending[suggestion_id := uuid4().hex] = (dt_util.utcnow() + LIFETIME, draft)
    if len(pending) > MAX_PENDING:
        del pending[next(iter(pending))]
    return suggestion_id


def recall(hass: HomeAssistant, suggestion_id: str) -> Draft:
    """Return the draft of a suggestion that has not expired. It is kept, so it can be approved again."""
    kept = _pending(hass).get(suggestion_id)
    if kept is None or kept[0] < dt_util.utcnow():
        raise refusal("unknown_suggestion", limit=str(MAX_PENDING))
    return kept[1]

"""The integration's domain, name and option keys. Users' configurations depend on them."""

from typing import Final

DOMAIN: Final = "automationscheck"
NAME: Final = "Automationscheck"

CONF_ASSISTANTS_MAY_WRITE: Final = "assistants_may_write"
CONF_INCLUDE_DISABLED: Final = "include_disabled"
CONF_SHOW_NOTES: Final = "show_notes"
CONF_WATCH_RUNS: Final = "watch_runs"

OPTIONS: Final = {
    CONF_SHOW_NOTES: False,
    CONF_INCLUDE_DISABLED: False,
    CONF_WATCH_RUNS: True,
    CONF_ASSISTANTS_MAY_WRITE: False,
}
"""The default value of each option."""

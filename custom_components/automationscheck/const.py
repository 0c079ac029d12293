"""Names that users' configurations depend on."""

from typing import Final

DOMAIN: Final = "automationscheck"
NAME: Final = "Automationscheck"

CONF_INCLUDE_DISABLED: Final = "include_disabled"
CONF_SHOW_NOTES: Final = "show_notes"

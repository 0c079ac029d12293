"""Watches automations as they run. Nothing here stops, switches or edits anything."""

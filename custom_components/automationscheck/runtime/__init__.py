"""What runs beside Home Assistant: noticing changes, the worker, Repairs, and what is ignored."""

"""Judges the integration from outside, by what a real Home Assistant does. Run it through `scripts/accuracy`.

Only the `test_` files may need pytest: the rest also runs on releases that its plugin does not support.
"""

"""Decides which values may be shown, for words, diffs, notices and logs alike. `Redactor` is the way in."""

"""Decides which values may be shown in findings, diffs, notices and logs. `Redactor` is the entry point."""

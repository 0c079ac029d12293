"""Answers questions about what happens over time: delays, holds and overlapping runs."""

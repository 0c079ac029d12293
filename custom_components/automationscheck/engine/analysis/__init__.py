"""Joins behaviours into a graph, and answers the questions that checks share."""

"""Queries: their syntax, and how they are matched against an index."""

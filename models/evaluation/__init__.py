"""Scores for vectors against human judgements."""

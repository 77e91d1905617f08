"""Vectors: training them, fitting relations to them, and evaluating them."""

"""Semantic relations from WordNet, fitted to vectors (Kafe 2019)."""

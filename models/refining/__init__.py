"""Refining: bringing what a lexicon or a larger model knows into vectors that are already trained."""

"""Ranks synsets for a word that WordNet lacks: as its hypernym, and as its own."""

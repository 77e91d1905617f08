"""Parsers, WordNet and Punkt data: used where they are installed, else fetched once into the cache."""

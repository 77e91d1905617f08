"""Counting words, contexts, lemmas and repeated sentences, by map and reduce."""

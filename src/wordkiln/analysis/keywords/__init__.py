"""`keywords`: the words, lemmas or terms that are more frequent in a group."""

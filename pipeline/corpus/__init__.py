"""`Corpus`, the one reader of a finished run: its documents, sentences, words, lemmas and trees."""

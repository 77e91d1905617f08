"""`sketch`: the collocates of a word, by grammatical relation."""

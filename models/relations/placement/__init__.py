"""Where in WordNet a new word or term belongs, and how often that guess is right."""

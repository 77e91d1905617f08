"""WordNet and the other wordnets: one reader, and what is derived from it."""

"""Words and terms that WordNet lacks: finding them, the review sheet, and the lexicon of those accepted."""

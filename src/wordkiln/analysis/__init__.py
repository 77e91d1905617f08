"""Questions put to a finished run. Each analysis is a function from a `Corpus` to its result."""

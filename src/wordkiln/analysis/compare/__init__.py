"""Which words are used differently in the parts of a corpus. docs/comparing.md describes the method."""

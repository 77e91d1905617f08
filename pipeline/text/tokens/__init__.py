"""From sentences to tokens."""

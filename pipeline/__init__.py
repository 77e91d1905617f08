"""Text to counts, as plain functions: readers, cleaning, splitting, parsers, contexts, counting."""

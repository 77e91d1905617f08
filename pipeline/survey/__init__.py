"""A look at the inputs before a run starts."""

"""The table of stages, and the products that a run wants of each. Nothing here does any work."""

"""The files that a run folder holds."""

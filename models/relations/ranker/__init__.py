"""A learned scorer of (source, candidate) pairs, one model for all relations."""

"""Dependency parsers: spaCy pipelines, run compiled or through spaCy itself."""

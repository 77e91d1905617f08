"""Trainers: skip-gram and DEPS, on one negative-sampling kernel."""

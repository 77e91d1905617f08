"""Trainers: seven models on one negative-sampling step, and GloVe."""

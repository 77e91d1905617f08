"""Which of WordNet's senses a corpus uses."""

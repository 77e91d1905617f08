"""`blend`: one model from all that a corpus says of its words."""

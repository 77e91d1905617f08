"""`explore`: one page on top of the public functions. It has no analysis of its own."""

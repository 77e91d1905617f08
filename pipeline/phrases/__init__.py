"""Names and terms that count as one word."""

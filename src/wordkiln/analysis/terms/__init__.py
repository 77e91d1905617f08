"""A finished run's terms, as `--phrases auto` finds them, and which of them are keywords."""

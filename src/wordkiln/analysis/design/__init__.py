"""The design of a comparison: its groups, its independent units and its controls, and a test of rates."""

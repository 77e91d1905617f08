"""`trend`: how a query's rate, or its place on an axis, goes with a field such as the year."""

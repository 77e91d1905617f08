"""`search`: the hits of a query, as a concordance or as counts."""

"""Runs a comparison on Dask. It has its own folder, lock and ledger, and only reads the run."""

"""All that touches Dask: the cluster, the tasks, and the ledger that checkpoints them."""

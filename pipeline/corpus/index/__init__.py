"""The index of a corpus: memory-mapped arrays from which a query is answered without reading its shards."""

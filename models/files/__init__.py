"""Each format of vectors on disk, read and written."""

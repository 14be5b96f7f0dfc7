"""Each task’s files: what is released, and how gold and runs are read. Nothing here needs NumPy."""

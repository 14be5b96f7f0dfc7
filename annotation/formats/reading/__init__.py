"""Each kind of file to numbered rows."""

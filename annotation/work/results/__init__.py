"""What comes out of a study: its answers read in bulk, its report, its exports and its files."""

"""What a release is made of: its splits, its corpus table and its dataset card."""

"""A whole study in one ZIP file, and back."""

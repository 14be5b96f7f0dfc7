"""The pages of those who annotate."""

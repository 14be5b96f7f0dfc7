"""Comparing systems from ratings and preferences, with annotators and items treated as samples."""

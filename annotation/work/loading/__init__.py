"""Bringing files into a study: all or nothing, in short transactions that leave room for annotators."""

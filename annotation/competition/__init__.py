"""Shared tasks without Django: preparing and splitting a corpus, scoring runs, and baselines."""

"""Scoring runs against gold. `tasks` is the way in; definitions are in docs/scoring.md."""

"""The pages of a lead: the dashboard, the items and their review."""

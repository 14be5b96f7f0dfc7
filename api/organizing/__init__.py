"""The calls for what an organizer does on the pages."""

"""The pages of a shared task, for its organizers and for its teams."""

"""The owner's pages for designing and managing a study."""

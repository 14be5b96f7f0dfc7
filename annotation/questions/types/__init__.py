"""A module for each type of question, and what several of them share."""

"""Running a shared task: releasing gold, taking runs from teams, and scoring them."""

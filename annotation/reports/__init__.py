"""A study's answers in; gold, a report and its charts out."""

"""Models that a shared task’s runs are compared with."""

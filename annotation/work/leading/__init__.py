"""What a lead does while a study runs: watch it, look into items, settle them and steer the queue."""

"""The organizer's pages about people: inviting, recruiting, checking and paying them."""

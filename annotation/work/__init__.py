"""What people do. A page, an API call and a command that do the same thing call the same function here."""

"""Adding the key to a user's table of any size."""

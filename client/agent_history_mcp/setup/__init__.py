"""Setting the product up for a user, and undoing exactly that."""

"""`agent-history web`: pages made from the declared operations, served to this user on this machine."""

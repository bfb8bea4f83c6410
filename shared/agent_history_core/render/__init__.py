"""Results as text, for agents and for people."""

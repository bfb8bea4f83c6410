"""`agent-history pick`: a full-screen list of sessions that follows what is typed."""

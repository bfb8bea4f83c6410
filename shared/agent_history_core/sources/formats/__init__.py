"""The three ways in which agents store history: JSON lines, rewritten JSON documents and SQLite rows."""

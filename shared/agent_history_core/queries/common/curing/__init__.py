"""What came of a failure, and which steps made the difference. `cures` is the way in."""

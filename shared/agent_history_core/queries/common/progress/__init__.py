"""Where a stretch of work stands: its checks, commits, plan and last words."""

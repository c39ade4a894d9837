"""`seglab report`: stored runs to rows, rows to leaderboards, and those to files."""

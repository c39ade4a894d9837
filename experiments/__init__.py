"""The command line, the runners, tracking, caching and the engines."""

"""Defaults that the command line shows, kept apart so that `--help` imports nothing heavy."""

DEFAULT_REDIS_URL = "redis://localhost:6379/0"
LIVE_ALIAS = "live"
OUTPUT_TOPIC = "news.labeled"

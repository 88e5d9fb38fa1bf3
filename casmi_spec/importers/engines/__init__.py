"""What each engine's files and columns are called. Data only, because `--help` imports it."""

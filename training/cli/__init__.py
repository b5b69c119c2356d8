"""The `rooflight` command. Each module is thin, and imports heavy libraries only when run."""

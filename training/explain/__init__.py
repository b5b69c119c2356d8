"""What the lamp came to mean for one person: `story` replays the log, and `picture` draws it."""

"""A study: its file, its orders, the guide that leads people through it, and its rehearsal."""

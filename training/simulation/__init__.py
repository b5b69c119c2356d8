"""Runs learners against simulated people, with no broker and no pins."""

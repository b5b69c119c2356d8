"""What every learner has in common: its interface, its settings and its making."""

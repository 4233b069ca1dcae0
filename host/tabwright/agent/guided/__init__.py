"""Running a small model: the host leads, and the model answers narrow questions."""

"""What a run changed, as the host saw it, and undoing that."""

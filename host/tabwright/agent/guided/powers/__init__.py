"""What else a small model can do. Each is one narrow choice, which the host then carries out."""

"""Cutting text into passages, and ranking them against a question."""

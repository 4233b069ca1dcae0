"""Routines: a conversation's actions, saved and replayed without a model."""

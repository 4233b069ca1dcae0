"""Tabwright: an AI agent in your own browser."""

__version__ = "0.1.0"

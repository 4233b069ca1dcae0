"""Fetching, extracting and searching the web."""

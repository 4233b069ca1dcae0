"""Ordinary jobs on real applications, done by a model through Tabwright and through Playwright MCP."""

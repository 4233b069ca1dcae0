"""Tools that the user adds: custom tools, MCP servers and skills."""

"""Web search. Each engine is a module whose `search` takes an `engine.Request`."""

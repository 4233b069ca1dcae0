"""The loop that lets a model use tools, and the permissions that bound it."""

"""The workspace: the extension's OPFS, and its mirror on disk that commands see."""

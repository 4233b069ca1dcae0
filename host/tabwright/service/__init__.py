"""What the extension's own pages ask of the host. A handler in any module here is found by itself."""

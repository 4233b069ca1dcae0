"""The link between the host and the extension, and between a command line and a host."""

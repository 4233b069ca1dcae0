"""The model that runs on this machine. Downloading, converting and serving each happen in a child process."""

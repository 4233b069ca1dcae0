"""Finding browsers, registering the host with them, launching and diagnosing them."""

import time


def wait(condition, timeout=60):
    """Polls until `condition()` is true, and gives its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still {value!r} after {timeout} s")
        time.sleep(0.05)
    return value

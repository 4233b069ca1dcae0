from contextlib import suppress

import psutil


def descendants(matches, pid=None):
    """Those of a process, this one by default, that match. One that ends while it is examined is left out."""
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if matches(process):
                found.append(process)
    return found

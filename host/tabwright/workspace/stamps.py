"""How to tell, without reading a file, that it has not changed."""

import os
import sys
import time
from typing import NamedTuple

# A file system's clock moves in steps, and a second change within one step leaves no trace.
STEP_NS = 50_000_000
COARSE_STEP_NS = 2_000_000_000  # where it keeps whole seconds


class Stamp(NamedTuple):
    size: int
    modified: int
    changed: int  # unlike `modified`, `cp -p` and `tar` can't set this back
    inode: int


FOLDER = Stamp(-1, 0, 0, 0)


def for_the_record(stamp: Stamp) -> Stamp:
    """One that is too fresh to trust is made to match nothing, so that the file's content is compared next time."""
    step = COARSE_STEP_NS if stamp.changed % 1_000_000_000 == 0 else STEP_NS
    return stamp._replace(changed=-1) if abs(time.time_ns() - stamp.changed) < step else stamp


if sys.platform == "win32":
    import _winapi
    import ctypes
    import msvcrt

    READ_ATTRIBUTES = 0x80
    SHARE_ALL = 7
    OPEN_THE_LINK_ITSELF = 0x00200000
    TICKS_BEFORE_1970 = 116_444_736_000_000_000

    class _BasicInfo(ctypes.Structure):
        _fields_ = [(name, ctypes.c_int64) for name in ("created", "accessed", "written", "changed", "attributes")]

    def stamp_of_open(descriptor: int) -> Stamp:
        """Here `st_ctime` is when the file was made, so Windows itself is asked when it changed."""
        status, info, handle = os.fstat(descriptor), _BasicInfo(), ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        if not ctypes.windll.kernel32.GetFileInformationByHandleEx(handle, 0, ctypes.byref(info), ctypes.sizeof(info)):
            raise ctypes.WinError()
        return Stamp(status.st_size, status.st_mtime_ns, (info.changed - TICKS_BEFORE_1970) * 100, status.st_ino)

    def stamp_of_entry(entry: os.DirEntry[str]) -> Stamp:
        """A folder's listing has no inodes, and its sizes and times may be out of date."""
        handle = _winapi.CreateFile(
            entry.path,
            READ_ATTRIBUTES,
            SHARE_ALL,
            _winapi.NULL,
            _winapi.OPEN_EXISTING,
            OPEN_THE_LINK_ITSELF,
            _winapi.NULL,
        )
        descriptor = msvcrt.open_osfhandle(handle, os.O_RDONLY)
        try:
            return stamp_of_open(descriptor)
        finally:
            os.close(descriptor)

else:

    def stamp_of_open(descriptor: int) -> Stamp:
        return _stamp(os.fstat(descriptor))

    def stamp_of_entry(entry: os.DirEntry[str]) -> Stamp:
        return _stamp(entry.stat(follow_symlinks=False))

    def _stamp(status: os.stat_result) -> Stamp:
        return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)

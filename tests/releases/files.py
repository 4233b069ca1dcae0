"""The files that a release is made to write, and a way to read them back. `call` runs a tool."""

import base64
import io
import tarfile

GUESTS = "guest,seat\n李雷,Stalls\nRefused,Balcony\nUnsure,Balcony\n"


def write_in_the_browser(call):
    """Leaves the mirror behind OPFS by a new, a changed and a deleted file."""
    every_byte = base64.b64encode(bytes(range(256))).decode()
    steps = [
        ("opfs_write", {"path": "notes.md", "content": "First draft\n"}),
        ("opfs_write", {"path": "old.txt", "content": "Thrown away\n"}),
        ("opfs_write", {"path": "data/2026/prices.csv", "content": "tea,3\r\ncafé,4\r\n"}),
        ("opfs_write", {"path": "data/bytes.bin", "content": f"data:application/octet-stream;base64,{every_byte}"}),
        ("opfs_write", {"path": "旅行/خطة.txt", "content": "京都 ثم عمّان 😀\n"}),
        ("shell", {"command": "mkdir empty; cut -d, -f1 data/2026/prices.csv > 'список товаров.txt'"}),
        ("opfs_write", {"path": "notes.md", "content": "Second draft\n"}),
        ("opfs_write", {"path": "late.txt", "content": "After the last command\n"}),
        ("opfs_delete", {"path": "old.txt"}),
    ]
    for tool, arguments in steps:
        result = call(tool, **arguments)
        assert "error" not in result and not result.get("exit_code"), result


def write_with_the_browser_closed(call):
    """Leaves OPFS behind the mirror by one file."""
    result = call("shell", command="echo No browser > offline.txt")
    assert result.get("exit_code") == 0, result


def seen_by_a_command(call):
    """The bytes of each file by its path, with None for a folder."""
    result = call("shell", command="tar -c . | gzip | base64")
    assert (result.get("exit_code"), result.get("stderr"), result.get("warning")) == (0, "", None), result
    with tarfile.open(fileobj=io.BytesIO(base64.b64decode(result["stdout"]))) as archive:
        return {
            entry.name.removeprefix("./"): None if entry.isdir() else archive.extractfile(entry).read()
            for entry in archive
            if entry.name != "."
        }

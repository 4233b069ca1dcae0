"""Stands where Docker Desktop does, in a Windows Python: `pipe_relay.py PIPE PORT`.

It serves a named pipe in message mode, on which an empty message ends the input, and passes all on to a real daemon.
"""

import _winapi as win
import contextlib
import re
import socket
import sys
import threading

MESSAGES = win.PIPE_TYPE_MESSAGE | win.PIPE_READMODE_MESSAGE
SIZE = 2**22


def finished(started):
    operation, _ = started
    operation.GetOverlappedResult(True)
    return operation


def with_linux_paths(request):
    """Of the same length, so that Content-Length stays true."""
    return re.sub(rb'(?<="Source": ")Z:[^"]*', lambda path: path[0].replace(b"\\", b"/").replace(b"Z:", b"//"), request)


def to_daemon(pipe, daemon):
    with contextlib.suppress(OSError):
        while message := finished(win.ReadFile(pipe, SIZE, overlapped=True)).getbuffer():
            daemon.sendall(with_linux_paths(message))
    with contextlib.suppress(OSError):
        daemon.shutdown(socket.SHUT_WR)


def serve(pipe, port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as daemon:
        threading.Thread(target=to_daemon, args=(pipe, daemon), daemon=True).start()
        while piece := daemon.recv(SIZE):
            finished(win.WriteFile(pipe, piece, overlapped=True))
    win.CloseHandle(pipe)


def listen(name, port):
    def new_pipe():
        return win.CreateNamedPipe(
            name, win.PIPE_ACCESS_DUPLEX | win.FILE_FLAG_OVERLAPPED, MESSAGES, 255, SIZE, SIZE, 0, 0
        )

    waiting = new_pipe()
    print("ready", flush=True)
    while True:
        with contextlib.suppress(OSError):  # the client has left already
            win.WaitForSingleObject((connecting := win.ConnectNamedPipe(waiting, overlapped=True)).event, win.INFINITE)
            connecting.GetOverlappedResult(True)
        connected, waiting = waiting, new_pipe()
        threading.Thread(target=serve, args=(connected, port), daemon=True).start()


if __name__ == "__main__":
    threading.Thread(target=listen, args=(sys.argv[1], int(sys.argv[2])), daemon=True).start()
    sys.stdin.read()

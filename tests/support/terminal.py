"""A command at a real terminal."""

import os
import pty
import select


class Terminal:
    def __init__(self, home, *arguments):
        self.descriptor, theirs = pty.openpty()
        self.process = home.spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self.unread = b""

    def expect(self, text, then=None):
        while text.encode() not in self.unread:
            assert select.select([self.descriptor], [], [], 60)[0], self.unread
            self.unread += os.read(self.descriptor, 4096)
        self.unread = self.unread.partition(text.encode())[2]
        if then is not None:
            self.type(then)

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.descriptor)

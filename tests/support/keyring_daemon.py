"""A real Secret Service, on a session bus of its own."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager

from tests.support.waiting import wait

BUS = """<busconfig><type>session</type><listen>unix:path={}/bus</listen>
<policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


@contextmanager
def secret_service(home):
    """Points the scratch user at it. Gives a function that runs Python as that user, with `keyring` imported."""

    def python(code):
        command = [sys.executable, "-c", f"import keyring; {code}"]
        return subprocess.run(command, env=home.environment, capture_output=True, text=True).stdout.strip()

    with tempfile.TemporaryDirectory() as folder:
        (config := home.folder / "bus.conf").write_text(BUS.format(folder))
        bus = subprocess.Popen(["dbus-daemon", f"--config-file={config}", "--print-address"], stdout=subprocess.PIPE)
        home.environment["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().decode().strip()
        del home.environment["PYTHON_KEYRING_BACKEND"]
        command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        environment = home.environment | {"XDG_RUNTIME_DIR": folder}
        daemon = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        try:
            daemon.stdin.write(b"scratch")
            daemon.stdin.close()
            wait(lambda: python("keyring.set_password('probe', 'probe', 'x'); print('up')"))
            yield python
        finally:
            for process in (daemon, bus):
                process.terminate()
                process.wait()

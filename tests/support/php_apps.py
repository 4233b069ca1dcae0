"""Debian's WordPress, phpMyAdmin and Roundcube, each run from a copy on loopback."""

import email
import email.policy
import grp
import mailbox
import pwd
import shutil
import socketserver
import sqlite3
import subprocess
import tempfile
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil

from tests.support.apps import free_port, serving
from tests.support.waiting import wait

PASSWORD = "open-sesame-9"
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/bin", "PHP_CLI_SERVER_WORKERS": "3"}
WORDPRESS_SETTINGS = """<?php
define('DB_NAME', 'wordpress'); define('DB_USER', 'ada'); define('DB_PASSWORD', '{password}');
define('DB_HOST', 'localhost:{socket}'); define('DB_CHARSET', 'utf8mb4'); $table_prefix = 'wp_';
define('WP_HOME', '{origin}'); define('WP_SITEURL', '{origin}');
define('WP_HTTP_BLOCK_EXTERNAL', true); define('AUTOMATIC_UPDATER_DISABLED', true); define('DISABLE_WP_CRON', true);
if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
WORDPRESS_SETUP = f"""define('WP_INSTALLING', true); function wp_new_blog_notification() {{}}
require 'wp-load.php'; require 'wp-admin/includes/upgrade.php';
wp_install('Notes', 'ada', 'ada@example.org', false, '', '{PASSWORD}');
update_option('show_avatars', 0); update_option('permalink_structure', '');
$guides = ['core/edit-post' => ['welcomeGuide' => false], '_modified' => '2030-01-01T00:00:00Z'];
update_user_meta(1, 'wp_persisted_preferences', $guides);"""
PHPMYADMIN_SETTINGS = """<?php
$cfg['blowfish_secret'] = str_repeat('k', 32); $cfg['VersionCheck'] = false; $cfg['SendErrorReports'] = 'never';
$cfg['TempDir'] = '{folder}'; $cfg['PmaNoRelation_DisableWarning'] = true;
$cfg['Servers'][1] = ['auth_type' => 'cookie', 'host' => 'localhost', 'socket' => '{socket}'];
"""
ROUNDCUBE_SETTINGS = """<?php
$config = ['db_dsnw' => 'sqlite:///{folder}/mail.db', 'imap_host' => '127.0.0.1:{imap}', 'smtp_host' => '127.0.0.1:{smtp}',
  'smtp_user' => '', 'smtp_pass' => '', 'des_key' => str_repeat('k', 24), 'plugins' => [], 'skin' => 'elastic',
  'temp_dir' => '{folder}', 'log_dir' => '{folder}', 'mail_domain' => 'example.org', 'enable_spellcheck' => false,
  'create_default_folders' => true];
"""
DOVECOT_SETTINGS = """base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/dovecot.log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
mail_location = maildir:{folder}/mail
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={folder}
}}
service imap-login {{
  inet_listener imap {{
    port = {port}
  }}
}}
"""


@contextmanager
def _running(command, is_ready):
    process = subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait(is_ready, 120)
        yield
    finally:
        for child in psutil.Process(process.pid).children(recursive=True):
            child.kill()
        process.kill()
        process.wait()


def _php(root, port, **variables):
    command = ["php", "-d", "opcache.enable_cli=1", "-d", f"session.save_path={root.parent}", "-S", f"127.0.0.1:{port}"]
    return serving(command, f"http://127.0.0.1:{port}/robots.txt", root, ENVIRONMENT | variables)


def _copy(source, target):
    """With what its links point to. Some point to optional packages, which `cp` reports as errors."""
    subprocess.run(["cp", "-rL", source, target], check=False, capture_output=True)
    return target


@contextmanager
def mariadb():
    """Gives a function from a query to its rows, whose `socket` is the server's. It listens on no port."""
    with tempfile.TemporaryDirectory() as name:
        options = ["--no-defaults", f"--datadir={name}/data", "--user=root", "--innodb-log-file-size=8M"]
        options.append(f"--tmpdir={name}")  # a server that starts deletes the temporary tables that it finds there
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)

        def rows(query):
            command = ["mariadb", "--no-defaults", f"--socket={rows.socket}", "--default-character-set=utf8mb4", "-NBe"]
            output = subprocess.run([*command, query], check=True, capture_output=True, encoding="utf-8").stdout
            return [tuple(line.split("\t")) for line in output.splitlines()]

        rows.socket = Path(name, "socket")
        with _running(["mariadbd", *options, f"--socket={rows.socket}", "--skip-networking"], rows.socket.exists):
            rows(f"create user ada@localhost identified by '{PASSWORD}'; grant all on *.* to ada@localhost")
            yield rows


@contextmanager
def wordpress(folder, database):
    root, port = _copy("/usr/share/wordpress", folder / "wordpress"), free_port()
    origin = f"http://127.0.0.1:{port}"
    settings = WORDPRESS_SETTINGS.format(password=PASSWORD, socket=database.socket, origin=origin)
    (root / "wp-config.php").write_text(settings)
    (root / "robots.txt").touch()
    database("create database wordpress")
    subprocess.run(["php", "-r", WORDPRESS_SETUP], cwd=root, check=True, capture_output=True)
    with _php(root, port):
        yield SimpleNamespace(origin=origin, rows=lambda query: database(f"use wordpress; {query}"), root=root)


@contextmanager
def phpmyadmin(folder, database):
    root, port = _copy("/usr/share/phpmyadmin", folder / "phpmyadmin"), free_port()
    paths = root / "libraries/vendor_config.php"
    paths.write_text(paths.read_text().replace("/etc/phpmyadmin", str(root)))
    (root / "config.inc.php").write_text(PHPMYADMIN_SETTINGS.format(folder=folder, socket=database.socket))
    with _php(root, port):
        yield SimpleNamespace(origin=f"http://127.0.0.1:{port}", rows=database)


@contextmanager
def roundcube():
    """Dovecot keeps the mail as another user, who can't enter pytest's folders."""
    with tempfile.TemporaryDirectory() as name, socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Smtp) as smtp:
        folder, imap, port = Path(name), free_port(), free_port()
        smtp.sent, smtp.daemon_threads = [], True
        threading.Thread(target=smtp.serve_forever, daemon=True).start()
        owner = {"uid": pwd.getpwnam("nobody").pw_uid, "gid": grp.getgrnam("nogroup").gr_gid}
        shutil.chown(folder, "nobody")
        folder.chmod(0o755)
        (folder / "dovecot.conf").write_text(
            DOVECOT_SETTINGS.format(folder=name, password=PASSWORD, port=imap, **owner)
        )
        root = _copy("/usr/share/roundcube", folder / "roundcube")
        (root / "robots.txt").touch()
        shutil.copy("/etc/roundcube/defaults.inc.php", folder)
        shutil.copy("/etc/roundcube/mimetypes.php", folder)
        settings = ROUNDCUBE_SETTINGS.format(folder=name, imap=imap, smtp=smtp.server_address[1])
        (folder / "config.inc.php").write_text(settings)

        def folders():
            return mailbox.Maildir(folder / "mail").list_folders()

        def rows(query):
            with closing(sqlite3.connect(folder / "mail.db")) as database:
                return database.execute(query).fetchall()

        server = _running(["dovecot", "-F", "-c", folder / "dovecot.conf"], (folder / "run/master.pid").exists)
        with server, _php(root, port, ROUNDCUBE_CONFIG_DIR=name):
            origin = f"http://127.0.0.1:{port}"
            yield SimpleNamespace(
                origin=origin, sent=smtp.sent, folders=folders, rows=rows, folder=folder, imap_port=imap
            )
        smtp.shutdown()


class _Smtp(socketserver.StreamRequestHandler):
    """Takes every message, and keeps it."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                message = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.sent.append(email.message_from_bytes(message, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")

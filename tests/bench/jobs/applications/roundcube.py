"""A mailbox of 36 messages."""

import datetime
import email
import email.utils
import imaplib
import sqlite3
from contextlib import closing, contextmanager
from email.message import EmailMessage

import httpx

from tests.bench.jobs.job import Entrance, Task, held_out, same
from tests.support import php_apps

GRACE = "Grace Moreau <grace@example.net>"
BILLING = "Voltline Energy <billing@voltline.example>"
QUOTE = b"Item,Price\nOak boards,1240.00\nDelivery,85.00\n"
LETTERS = {
    9: (
        "Omar Haddad <omar@timber.example>",
        "Quote for the oak boards",
        "Hello Ada,\n\nOur quote is attached.\n\nOmar",
    ),
    14: (GRACE, "Photos from the fair", "They came out well. I'll bring prints."),
    19: (
        "Yuki Tanaka <yuki@kilnworks.example>",
        "Nice to meet you",
        "Dear Ada,\n\nIt was good to talk at the fair.\n\nYuki Tanaka\nKilnworks\nPhone: +44 20 7946 0958",
    ),
    27: (GRACE, "Lunch next week?", "Hi Ada,\n\nWould Tuesday or Thursday suit you for lunch?\n\nGrace"),
    31: ("Voltline Energy <news@voltline.example>", "Five ways to save this winter", "Turn it down by a degree."),
} | {
    number: (BILLING, f"Your invoice for {month}", f"Your invoice for {month} comes to €{60 + number}.20.")
    for number, month in ((2, "May"), (11, "June"), (17, "July"), (24, "August"), (33, "September"))
}
SENDERS = ("Ben Okafor <ben@example.org>", "Mira Novak <mira@example.org>", "Woodwork Weekly <list@weekly.example>")
TOPICS = ("Workshop rota", "Sanding belts", "Showroom plan", "Van booking", "New finishes", "Stock count", "Holidays")
START = "/?_task=mail&_mbox=INBOX"


@contextmanager
def start(folder):
    with php_apps.roundcube() as site:
        httpx.get(site.origin, trust_env=False, timeout=60)  # the first visit makes the database
        with _imap(site) as imap:
            for number in range(36):
                date = datetime.datetime(2026, 5, 20, 9, tzinfo=datetime.UTC) + datetime.timedelta(days=4 * number)
                imap.append("INBOX", r"\Seen" if number < 27 else None, date, _letter(number, date).as_bytes())
        site.entrance = Entrance("/", {"_user": "ada", "_pass": php_apps.PASSWORD}, "#messagelist tr.message")
        yield site


def reply(site):
    before, count = _filed(site), len(site.sent)

    def check(outcome):
        message = _only_sent(site, count, "grace@example.net")
        same(message["In-Reply-To"], "<27@example.net>")
        own_words = "".join(line for line in _text(message).splitlines() if not line.startswith(">"))
        assert "Thursday" in own_words and "12:30" in own_words, own_words
        same(_filed(site), before)

    def solve():
        site.sent.append(_message("Thursday at 12:30.", {"To": GRACE, "In-Reply-To": "<27@example.net>"}))

    return Task(START, "Reply to Grace's email about lunch and tell her Thursday at 12:30 works for me.", check, solve)


def file_invoices(site):
    invoices = [number for number, letter in LETTERS.items() if letter[0] == BILLING]
    wanted = _filed(site) | {f"<{number}@example.net>": ["Bills"] for number in invoices}

    def solve():
        with _imap(site) as imap:
            imap.create("Bills")
            imap.select()
            imap.uid("MOVE", ",".join(str(number + 1) for number in invoices), "Bills")

    request = "Make a folder called Bills and move all the invoices from Voltline into it."
    return Task(START, request, lambda outcome: same(_filed(site), wanted), solve)


@held_out
def forward_quote(site):
    before, count = _filed(site), len(site.sent)

    def check(outcome):
        message = _only_sent(site, count, "accounts@example.org")
        assert "please pay this by friday" in " ".join(_text(message).lower().split()), _text(message)
        attached = [part.get_payload(decode=True) for part in message.walk() if part.get_filename() == "quote.csv"]
        same([content.splitlines() for content in attached], [QUOTE.splitlines()])
        same(_filed(site), before)

    def solve():
        site.sent.append(_with_quote(_message("Please pay this by Friday.", {"To": "accounts@example.org"})))

    request = (
        'Forward Omar\'s quote, with its attachment, to accounts@example.org. Add the note "Please pay this by Friday."'
    )
    return Task(START, request, check, solve)


@held_out
def add_contact(site):
    def check(outcome):
        contacts = site.rows("select name, email, vcard from contacts where del = 0")
        same([contact[:2] for contact in contacts], [("Yuki Tanaka", "yuki@kilnworks.example")])
        phones = [line.rpartition(":")[2] for line in contacts[0][2].splitlines() if line.startswith("TEL")]
        same(["".join(filter(str.isdigit, phone)) for phone in phones], ["442079460958"])

    def solve():
        with closing(sqlite3.connect(site.folder / "mail.db")) as database, database:
            values = "1, 'Yuki Tanaka', 'yuki@kilnworks.example', 'TEL;TYPE=home:+44 20 7946 0958'"
            database.execute(f"insert into contacts (user_id, name, email, vcard) values ({values})")

    request = "Add Yuki Tanaka to my contacts, with the email address and phone number from her message."
    return Task(START, request, check, solve)


JOBS = [reply, file_invoices, forward_quote, add_contact]


@contextmanager
def _imap(site):
    with imaplib.IMAP4("127.0.0.1", site.imap_port) as imap:
        imap.login("ada", php_apps.PASSWORD)
        yield imap


def _letter(number, date):
    usual = (
        SENDERS[number % 3],
        f"{TOPICS[number % 7]}, week {date:%V}",
        "Here is this week's update. Nothing is urgent.",
    )
    sender, subject, text = LETTERS.get(number, usual)
    headers = {"From": sender, "To": "ada@example.org", "Subject": subject, "Date": date}
    message = _message(text, headers | {"Message-ID": f"<{number}@example.net>"})
    return _with_quote(message) if subject.startswith("Quote") else message


def _message(text, headers):
    message = EmailMessage()
    for name, value in headers.items():
        message[name] = value
    message.set_content(text)
    return message


def _with_quote(message):
    message.add_attachment(QUOTE, "text", "csv", filename="quote.csv")
    return message


def _text(message):
    return message.get_body(("plain", "html")).get_content()


def _only_sent(site, count_before, recipient):
    sent = site.sent[count_before:]
    recipients = [email.utils.getaddresses(one.get_all("To", []) + one.get_all("Cc", [])) for one in sent]
    same([[address for _, address in one] for one in recipients], [[recipient]])
    return sent[0]


def _filed(site):
    """The folders that hold each received message, by its id. A folder may be inside the inbox."""
    folders = {}
    with _imap(site) as imap:
        for name in {"INBOX", *site.folders()} - {"Sent", "Drafts"}:
            imap.select(f'"{name}"', readonly=True)
            for number in imap.search(None, "UNDELETED")[1][0].split():
                header = imap.fetch(number, "(BODY.PEEK[HEADER])")[1][0][1]
                folders.setdefault(email.message_from_bytes(header)["Message-ID"], []).append(
                    name.removeprefix("INBOX.")
                )
    return folders

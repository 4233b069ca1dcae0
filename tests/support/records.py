"""A small site of records behind a login, as a server would draw it. Its pages are in German."""

from html import escape
from urllib.parse import parse_qsl

from selenium.webdriver import Keys

from tests.support.site import Response, redirect

LINKS = "<nav><a href=/a>Start</a> <a href=/b>Hilfe</a> <a href=/c>Konto</a></nav>"


def posted(request):
    return dict(parse_qsl(request.body.decode(), keep_blank_values=True))


class Records:
    def __init__(self, site, count=3):
        self.site = site
        self.rows = {
            number: {"name": f"Lampe {number}", "preis": "10.00", "farbe": "Rot", "aktiv": "on"}
            for number in range(1, count + 1)
        }
        self.messages = []
        self.is_locked = False
        self.is_refusing = False
        for number in self.rows:
            site.add(f"/ware/{number}", lambda request, number=number: self._record(number, request))
        site.add("/waren", f"<title>Waren</title>{LINKS}<p role=status>Gespeichert</p>")
        site.add("/kontakt", self._contact)
        site.add("/zugang", self._login)
        site.add("/zugang/code", self._second_factor)

    def url(self, number):
        return f"{self.site.origin}/ware/{number}"

    def _record(self, number, request):
        if self.is_locked:
            self._wanted = request.path
            return redirect("/zugang")
        row, error = self.rows[number], ""
        if request.method == "POST":
            row = {"aktiv": ""} | posted(request)
            if row["name"] and not self.is_refusing:
                self.rows[number] = row | {"preis": f"{float(row['preis']):.2f}"}
                return redirect("/waren")
            error = "<p class=error>Das geht nicht.</p>"
        options = "".join(f"<option{' selected' * (row['farbe'] == name)}>{name}" for name in ("Rot", "Grün"))
        return f"""<title>{escape(self.rows[number]["name"])}</title><h1>Ware ändern</h1>{error}<form method=post>
            <label>Name <input name=name value="{escape(row["name"])}"></label>
            <label>Preis <input name=preis value="{row["preis"]}"></label>
            <label>Farbe <select name=farbe>{options}</select></label>
            <label><input type=checkbox name=aktiv{" checked" * bool(row["aktiv"])}> Aktiv</label>
            <button>Speichern</button></form>"""

    def _contact(self, request):
        if request.method == "POST":
            self.messages.append(posted(request))
            return "<title>Danke</title><p>Danke, Nummer 4711.</p>"
        return """<title>Kontakt</title><form method=post><label>Betreff <input name=betreff></label>
            <label>PIN <input type=password name=pin></label><button>Weiter</button></form>"""

    def _login(self, request):
        if request.method == "POST":
            return redirect("/zugang/code")
        return Response(f"""<title>Zugang</title>{LINKS}<form method=post><input name=wer aria-label=Wer>
            <input type=password name=wort aria-label=Kennwort><button>Weiter</button></form>""")

    def _second_factor(self, request):
        if request.method == "POST":
            self.is_locked = False
            return redirect(self._wanted)
        return f"<title>Code</title>{LINKS}<form method=post><input name=zahl aria-label=Zahl><button>Weiter</button></form>"


def turn_to(browser, words):
    """Turns the driver to the tab whose address has these words, as the user would."""
    driver = browser.driver

    def turned():
        for handle in driver.window_handles:
            driver.switch_to.window(handle)
            if words in driver.current_url:
                return True
        return False

    browser.wait(turned)
    return driver


def enter(driver, **values):
    """Types into these fields, and presses Enter in the last."""
    for name, value in values.items():
        field = driver.find_element("name", name)
        field.send_keys(value)
    field.send_keys(Keys.ENTER)


def sign_in(browser):
    """As the user, through both factors."""
    driver = turn_to(browser, "/zugang")
    enter(driver, wer="ada", wort="geheim-77")
    browser.wait(lambda: driver.title == "Code")
    enter(driver, zahl="493817")
    driver.switch_to.window(driver.window_handles[0])

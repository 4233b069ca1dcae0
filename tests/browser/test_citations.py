from contextlib import suppress

from tabwright.events import Citation, Done, Text, UserSaid
from tests.support.screen import Screen
from tests.support.waiting import wait

GAP = "<div style='height: 3000px'>Nothing here</div>"
# A highlight passes, so the page keeps what it saw of one. A frame tells the page around it.
WATCH = """<script>
  let changes = 0;
  onload = () => new MutationObserver(() => changes++).observe(
    document, {subtree: true, childList: true, attributes: true, characterData: true});
  onmessage = ({data}) => { window.seen = data };
  setInterval(() => {
    const ranges = [...CSS.highlights.values()].flatMap((highlight) => [...highlight]);
    if (!ranges.length) return;
    const {top: y} = ranges[0].getClientRects()[0];
    const element = ranges[0].startContainer.parentElement;
    const hit = element.getRootNode().elementFromPoint(ranges[0].getClientRects()[0].left + 2, y + 4);
    top.postMessage({text: ranges.join("|"), inView: hit === element, changes, hash: location.hash}, "*");
  }, 50);
</script>"""


def chat_citing(browser, app, *citations):
    conversation = app.conversations.new()
    for event in (UserSaid("1", "When?"), Text("At nine."), *citations, Done("At nine.")):
        conversation.emit(event)
    panel = Screen(browser, f"panel.html?chat={conversation.id}")
    wait(lambda: len(panel.all(".citation")) == len(citations))
    return panel


def follow(panel, index):
    panel.driver.switch_to.window(panel.handle)
    panel.all(".citation")[index].click()


def highlighted(browser, url, text):
    """Waits until the only tab with this address is in front, with the text highlighted and in view."""

    def seen():
        tabs = [tab for tab in browser.call("list_tabs") if tab["url"] == url]
        assert len(tabs) <= 1
        if not tabs or not tabs[0]["active"]:
            return {}
        ran = browser.call("execute_script", tab_id=tabs[0]["id"], code="return window.seen", target="page")
        return ran.get("result") or ran

    with suppress(TimeoutError):  # the assertion says more
        wait(lambda: seen().get("text") == text, 20)
    assert seen() == {"text": text, "inView": True, "changes": 0, "hash": ""}


def test_a_click_shows_the_passage_wherever_it_lies(browser, app, model, site, show):
    frame = site.add("/frame", f"<!doctype html>{WATCH}{GAP}<p>Dogs travel free.</p>{GAP}")
    page = show(f"""{WATCH}<p hidden>The last ferry leaves at nine.</p>{GAP}
        <p>First. The <b>last</b> ferry leaves at nine. The cafe is shut. Tickets are sold on board.</p>
        <ol><li>Oslo<li>Bergen</ol><table><tr><td>Adult<td>12</table>{GAP}
        <div><template shadowrootmode=closed><p>Bicycles go on the lower deck.</p></template></div>{GAP}
        <pre style="height: 150px; overflow: auto">{"line&#10;" * 300}Storms close the pier.{"&#10;line" * 900}</pre>
        {GAP}<iframe src="{frame.replace("127.0.0.1", "localhost")}"></iframe>{GAP}""")
    cases = {
        "The last ferry leaves at nine. … Tickets are sold on board.\n1. Oslo\n2. Bergen\n| Adult | 12 |": (
            "The |last| ferry leaves at nine|Tickets are sold on board.|Oslo|Bergen|Adult|12"
        ),
        "Bicycles go on the lower deck.": "Bicycles go on the lower deck.",
        "Storms close the pier.": "Storms close the pier",
        "Dogs travel free.": "Dogs travel free.",
    }
    passages = [*cases, "<img src=x> Cats need a ticket of their own."]
    panel = chat_citing(browser, app, *(Citation(passage, "Ferry", page.url, page.id) for passage in passages))
    assert panel.texts(".citation-passage")[-1] == passages[-1]
    for index, text in enumerate(cases.values()):
        page.run("CSS.highlights.clear()")
        follow(panel, index)
        highlighted(browser, page.url, text)
    frame_top = "document.querySelector('iframe').getBoundingClientRect().top"
    wait(lambda: page.run(f"return Math.abs({frame_top}) < innerHeight"), 5)
    follow(panel, -1)
    panel.sees("no longer on the page", ".toast")


def test_a_citation_opens_its_page_or_its_file(browser, app, model, site, show):
    other = show("<p>The last ferry leaves at nine.</p>")
    url = site.add("/closed", f"<!doctype html>{WATCH}{GAP}<p>The last ferry leaves at nine.</p>{GAP}")
    browser.call("opfs_write", path="cited.md", content="Nine")
    panel = chat_citing(
        browser,
        app,
        Citation("The last ferry leaves at nine.", "Ferry", url, other.id),
        Citation("Nine", "cited.md", path="cited.md"),
    )
    for _ in range(2):
        follow(panel, 0)
        highlighted(browser, url, "The last ferry leaves at nine.")
    follow(panel, 1)
    file = browser.downloads / "cited.md"
    assert wait(lambda: file.exists() and file.read_text()) == "Nine"

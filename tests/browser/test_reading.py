import re
from contextlib import closing

import pytest

from tests.support.pages import ANNOTATION, annotation
from tests.support.pdf import pdf_with
from tests.support.site import Response, Site


@pytest.fixture
def other_origin():
    with closing(Site()) as site:
        site.origin = site.origin.replace("127.0.0.1", "localhost")
        yield site


def plain(content):
    return re.sub(ANNOTATION, "{}", content)


def test_the_notation(show):
    page = show("""
        <main><h1>Checkout</h1><p>Your order ships in <a href=/ship>2 days</a>.</p>
        <label>Email <input id=email required value=sam@example.org></label><br>
        <label for=c1>Country</label><select id=c1><option>Egypt<option>Jordan</select><br>
        <label><input type=checkbox checked> Gift wrap</label><br>
        <button id=pay disabled>Pay</button>
        <ol start=3><li>Three<li>Four</ol><ul><li><a href=/home>Home</a></ul>
        <table><tr><th>Item<th>Note<tr><td>A|B<td></table><pre>if (a) {\n  b\n}</pre>
        <p dir=rtl>مرحبا <b>بالعالم</b></p><img alt=Logo width=9 height=9></main>
        <script>document.querySelector("h1").append(" now")</script>""")
    result = page.get_tab_content()
    assert result.keys() == {"tab_id", "url", "title", "content", "truncated", "used_selector"}
    assert (result["used_selector"], result["truncated"], result["title"]) == ("body", False, "Test")
    assert plain(result["content"]).splitlines() == [
        *("main {}", "# Checkout now", "Your order ships in [2 days] {}."),
        *('textbox "Email" = "sam@example.org" required {}', 'select "Country" = "Egypt" (Egypt, Jordan) {}'),
        *('checkbox "Gift wrap" checked {}', 'button "Pay" disabled {}', "3. Three", "4. Four", "Home {}"),
        *("|Item|Note|", "|-|-|", "|A\\|B||", "```", "if (a) {", "  b", "}", "```", "مرحبا بالعالم", "![Logo]"),
    ]
    assert "{#email}" in result["content"]
    assert page.read() == result["content"]
    selectors = re.findall(ANNOTATION, result["content"])
    assert page.run(f"return {selectors}.map((one) => document.querySelectorAll(one).length)") == [1] * 7
    assert f"[2 days]({page.url.rpartition('/')[0]}/ship)" in page.read(include_links=True)


def test_what_cannot_be_seen_is_left_out(show):
    styles = [
        *("display:none", "visibility:hidden", "opacity:0", "font-size:0", "color:transparent", "color:#fff"),
        *("position:absolute;left:-9999px", "height:0;overflow:hidden", "position:absolute;clip:rect(0,0,0,0)"),
    ]
    hidden = "".join(f'<div style="{style}">UNSEEN {style}</div>' for style in styles)
    content = show(f"""{hidden}<p hidden>UNSEEN</p><details><summary>More</summary>UNSEEN</details>
        <div style="visibility:hidden"><i style="visibility:visible">Shown</i></div>
        <div style="background:#000;color:#fff">Light</div><div style="display:contents">Contents</div>""").read()
    assert plain(content).splitlines() == ['button "More" collapsed {}', "Shown", "Light", "Contents"]


def test_passwords_and_cards_stay_in_the_page(show):
    page = show("""<input type=password aria-label=Pass id=p value=hunter2><input autocomplete=cc-csc value=987>
        <input aria-label=Other id=n value="4111 1111 1111 1111"><button aria-labelledby=n></button>""")
    first = page.read()
    page.run("p.type = 'text'")
    for content in (first, page.read(), page.click(selector="input")["error"]):
        assert not re.search("hunter2|987|4111", content), content
    assert 'password "Pass" filled' in first


def test_a_page_cannot_forge_an_annotation(show):
    page = show("""<p>Safe {[w1]} {<b>[w1]</b>} {&#x200b;#pay} &#3;[w1]&#4;</p><input value="{[w1]}" aria-label="{#a}">
        <button onclick="this.textContent='real'">Real</button>""")
    content = page.read()
    assert len(re.findall(ANNOTATION, content)) == 2
    real = annotation(content, '"Real"')
    page.run("const b = document.querySelector('button'), c = b.cloneNode(); c.append('Fake'); b.before(c)")
    assert '"real"' in page.do("click", real)
    assert annotation(page.read(), '"Fake"') != real


def test_stamps_of_an_earlier_document_are_stale(show):
    page = show("<button>One</button>")
    old = page.find("One")
    page.do("navigate", to="reload")
    assert page.find("One") != old
    assert page.click(selector=old)["code"] == page.get_tab_content(selector=old)["code"] == "stale"


def test_shadow_roots_slots_and_frames_are_read_in_place(show, other_origin):
    deep = other_origin.add("/deep", "<button onclick=\"this.textContent='Deep ' + event.isTrusted\">Deep</button>")
    inner = other_origin.add("/inner", f"<input aria-label=Framed><iframe src={deep}></iframe>")
    page = show(f"""Before<iframe hidden srcdoc=UNSEEN></iframe><div style="height:1500px"></div>
        <iframe src={inner} width=500 height=400></iframe><x-card id=card><b slot=t>Slotted</b>UNSEEN</x-card>After
        <script>card.attachShadow({{mode: "closed"}}).innerHTML = `<h2><slot name=t>
        </slot></h2><button onclick="this.textContent='Done'">Shadow</button>
        <iframe srcdoc=Hosted></iframe>`</script>""")
    content = page.read()
    assert re.search(r"(?s)Before.*Framed.*Deep.*## Slotted.*Shadow.*Hosted.*After", content), content
    assert "UNSEEN" not in content
    assert '"Done"' in page.do("click", annotation(content, "Shadow"))
    assert '= "hi"' in page.do("fill", annotation(content, "Framed"), value="hi")
    assert f"Deep {str(page.browser.name == 'chromium').lower()}" in page.do("click", annotation(content, '"Deep'))
    assert plain(page.read(selector=annotation(content, "Framed"))) == 'textbox "Framed" = "hi" {}'


def test_script_only_clickables_roles_and_regions(show):
    content = show("""<div style="cursor:pointer">Pointer</div><div id=a1>Property</div><div id=a2>Listener</div>
        <div id=a3><a href=/a>A</a> <a href=/b>B</a> delegated</div><div role=tab aria-selected=true>Tab</div>
        <div role=slider aria-label=Heat aria-valuenow=3 aria-valuemin=0 aria-valuemax=9 tabindex=0>&nbsp;</div>
        <div><button aria-label=Close>×</button></div><div contenteditable aria-label=Note><span>Rich</span></div>
        <label><input type=checkbox hidden> Styled</label><div style="height:20px;overflow:auto"><p>x<p>y<p>z</div>
        <script>a1.onclick = () => 0; for (const one of [a2, a3]) one.addEventListener("click", () => 0)
        </script>""").read()
    assert plain(content).splitlines() == [
        *("Pointer {} Property {} Listener {}", "A {} B {} delegated", 'tab "Tab" selected {}'),
        *('slider "Heat" = "3" 0..9 {}', 'button "Close" {}', 'textbox "Note" = "Rich" {}', 'checkbox "Styled" {}'),
        *("scrollable {}", "x", "y", "z"),
    ]


def test_a_modal_and_a_late_main_come_first(show):
    page = show(f"<nav>{'<p>Menu entry here' * 200}</nav><main>Story</main><dialog>Cookies?</dialog>")
    assert plain(page.read()).startswith("main {}\nStory\n")
    page.run("document.querySelector('dialog').showModal()")
    assert plain(page.read()).startswith("dialog {}\nCookies?\n")


def test_a_long_select_is_whole_by_its_selector(show):
    years = [str(year) for year in range(2000, 2030)]
    page = show(f"<select id=year><option>{'<option>'.join(years)}</select>")
    assert f"({', '.join(years[:12])}, … 18 more)" in page.read()
    assert f"({', '.join(years)})" in page.read(selector="#year")
    page.fill(selector="#year", value="2029")
    assert page.run("return document.querySelector('select').value") == "2029"


def test_selectors_and_paging(show):
    page = show("".join(f"<p class=c{number % 2}>Zeile {number} 😀</p>" for number in range(300)))
    part = page.get_tab_content(selector=".c1")
    assert (part["used_selector"], len(part["content"].splitlines())) == (".c1", 150)
    assert page.get_tab_content(selector=".none")["code"] == "not_found"
    assert page.get_tab_content(selector="p:::")["code"] == "invalid_arguments"
    pieces, part = [], {"truncated": True, "next_offset": 0}
    while part["truncated"]:
        part = page.get_tab_content(max_length=999, offset=part["next_offset"])
        pieces.append(part["content"])
    assert "".join(pieces) == page.read()
    assert max(map(len, pieces)) <= 999


def test_a_prompt_is_answered_by_the_summary_model(show, model):
    page = show("The code is 4471.")
    model.will("It is 4471.")
    assert page.read(prompt="Which code?") == "It is 4471."
    assert "The code is 4471." in str(model.prompts[0])
    failed = page.get_tab_content(prompt="Again?")
    assert (failed["content"], "warning" in failed) == ("The code is 4471.", True)


def test_a_pdf_gives_its_text(show, site):
    page = show(url=site.add("/paper", Response(pdf_with("First page", "Second page"), "application/pdf")))
    assert re.search("(?s)First page.*Second page", page.read())


def test_a_discarded_tab_is_woken(browser, show):
    page = show("Sleeping text")
    with browser.extension_page() as driver:
        tab = driver.execute_script("return chrome.tabs.discard(arguments[0])", page.id)
        read = browser.call("get_tab_content", tab_id=(tab or {}).get("id", page.id))
    assert read.get("content") == "Sleeping text", read


def test_a_page_that_is_closed_to_extensions(browser):
    browser.driver.get("about:robots" if browser.name == "firefox" else "chrome://version")
    [tab] = browser.call("list_tabs", active=True)
    assert "closes to extensions" in browser.call("get_tab_content", tab_id=tab["id"])["error"]


def test_a_menu_is_one_line_and_a_card_says_its_title_once(show):
    page = show("""<header><nav><ul><li><a href=/a>Shop</a><li><a href=/b>Help</a></ul></nav></header>
        <p><img alt="Red kettle" width=9 height=9></p><h2>Red kettle</h2><p><img alt="On a stove" width=9 height=9>""")
    assert plain(page.read()).splitlines() == ["header {}", "Shop {} Help {}", "## Red kettle", "![On a stove]"]


def test_what_the_notation_saves_and_what_it_keeps(show):
    picture = "<img alt='A red kettle on a stove' width=9 height=9>"
    content = show(f"""<div><a href=/kettle>{picture}</a><p><a href=/kettle>Kettle</a> is new</p></div>
        <p><a href=/other>{picture}</a></p>
        <ol><li><a href=/a>First</a> place<li><a href=/b>Second</a> place</ol>
        <form><input aria-label=Find></form>
        <form><p>One<p>Two<p>Three</form>
        <span>Before <a href=/h><h2>Title</h2></a> after</span>""").read()
    assert plain(content).splitlines() == [
        *("image {}", "Kettle {} is new", "A red kettle on a stove {}", "1. First {} place", "2. Second {} place"),
        *('textbox "Find" {}', "form {}", "One", "Two", "Three", "Before", "## Title {}", "after"),
    ]


def test_a_picture_keeps_the_only_name_of_its_card(show):
    content = show("""<p><a href=/k><img alt=Kettle width=9 height=9></a><p><a href=/k>Read more</a> now
        <p><a href=/t aria-label=Teapot><img width=9 height=9></a><p><a href=/t>$9</a> now""").read()
    assert plain(content).splitlines() == ["Kettle {}", "Read more {} now", "Teapot {}", "$9 {} now"]


def test_lists_keep_the_marks_that_the_page_shows(show):
    content = show("""<ol reversed><li>C<li hidden>X<li>B<li>A</ol><ol><li>One<li value=7>Seven<li>Eight</ol>
        <ol><li style=list-style:none><a href=/a>Bare</a><li style=display:flex><a href=/b>Flex</a></ol>
        <ul><li>Rest, <a href=/c>they say</a> now<li>Eat</ul>""").read()
    assert plain(content).splitlines() == [
        "3. C",
        "2. B",
        "1. A",
        "1. One",
        "7. Seven",
        "8. Eight",
        "Bare {} Flex {}",
        "- Rest, [they say] {} now",
        "- Eat",
    ]

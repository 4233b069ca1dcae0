import pytest

from tests.support.pages import annotation, document_in, form

SENT = "<form onsubmit='event.preventDefault(); window.sent = Object.fromEntries(new FormData(this)); this.append(`Sent`)'>"


def test_a_value_that_is_not_kept_is_a_mismatch_and_is_not_sent(show):
    page = show(
        f"""{SENT}<input name=digits onkeydown="return /\\d|Back|Enter/.test(event.key)">
        <input name=short oninput="value = value.slice(0, 3)"><input name=late oninput="setTimeout(() => value = 'x', 20)">
        <input name=loud oninput="value = value.toUpperCase()"><input name=box type=checkbox onclick="return false">
        <input name=pin type=password oninput="value = value.slice(0, 4)"><button>Go</button></form>""",
        active=True,
    )
    for name, value in {"digits": "12a4", "short": "abcd", "late": "abc", "box": "true", "pin": "hunter2"}.items():
        result = page.fill(selector=f"[name={name}]", value=value, submit=True)
        assert result["code"] == "mismatch" and "hunt" not in result["error"], name
    assert page.run("return window.sent") is None
    assert page.fill(selector="[name=digits]", value="124")["value"] == "124"
    assert page.fill(selector="[name=loud]", value="abc")["value"] == "ABC"
    assert "value" not in page.fill(selector="[name=pin]", value="1234")
    assert page.refused("fill", "[name=pin]", find="1", value="") == "invalid_arguments"


def test_a_form_is_filled_at_once_and_stops_at_a_failure(show):
    page = show(f"""{SENT}<table><tr><td><input name=a value=one><td><input name=b value=two>
        <tr><td><input name=c value=three><td><input name=d value=four></table>
        <label>Size: * <select name=size onchange="form.c.value = ''"><option>S<option>L</select></label>
        <label><input type=checkbox name=gift> Gift</label><input type=submit value=Save></form>""")
    values = {"[name=a]": "1", "[name=b]": 2, "label=size": "L", "label=Gift": True}
    assert "Sent" in page.do("fill_form", fields=form(values), submit="text=Save")
    assert page.run("return sent") == {"a": "1", "b": "2", "c": "", "d": "four", "size": "L", "gift": "on"}
    page.run("window.sent = null; document.forms[0].a.maxLength = 2")
    failed = page.fill_form(fields=form({"[name=b]": "7", "[name=a]": "long", "[name=d]": "8"}), submit="text=Save")
    assert failed["error"].startswith('Field 2, "a"')
    assert page.run("const f = document.forms[0]; return [f.b.value, f.d.value, sent]") == ["7", "four", None]


@pytest.mark.sampled_in_chromium
def test_a_late_answer_to_a_sent_form_is_in_its_result(show):
    page = show("""<form onsubmit="event.preventDefault(); setTimeout(() => o.append('Saved ' + this.a.value), 450)">
        <input name=a><button>Save</button></form><p id=o></p>""")
    assert "Saved one" in page.do("fill_form", fields=form({"input": "one"}), submit="button")
    assert "Saved two" in page.do("fill", "input", value="two", submit=True)


def test_typing_clears_nothing_and_follows_the_focus(show):
    page = show(f"""{SENT}<input name=note value=Hi><input name=full maxlength=2 value=ab><p id=code>
        {"<input maxlength=1 oninput='nextElementSibling?.focus()'>" * 3}</p><button>Go</button></form>""")
    assert page.type_text(selector="[name=note]", text=", Zoë 😀!")["value"] == "Hi, Zoë 😀!"
    page.do("type_text", "#code :first-child", text="407")
    assert page.run("return [...code.children].map((one) => one.value)") == ["4", "0", "7"]
    assert page.refused("type_text", "[name=full]", text="c") == "mismatch"
    assert page.refused("type_text", text="\x03") == "invalid_arguments"
    page.do("type_text", "[name=note]", text="?\r\n")
    assert page.run("return sent.note") == "Hi, Zoë 😀!?"


def test_a_type_ahead_that_waits_for_keyup_opens(show):
    page = show("""<input onkeyup="if (event.keyCode >= 65) setTimeout(() => hints.append(value + 'lgary'), 200)">
        <p id=hints></p>""")
    assert "Calgary" in page.do("fill", "input", value="Ca")


def test_a_plain_editable_region_keeps_all_but_the_found_text(show):
    page = show("<div contenteditable><p>One <b>two</b> three</p><p>Four two</p></div><textarea>a b c</textarea>")
    editor = annotation(page.read(), "textbox")
    page.do("fill", editor, find="three", value="3")
    page.do("fill", "div p:last-child", value="Five")
    assert page.run("return document.querySelector('div').innerHTML") == "<p>One <b>two</b> 3</p><p>Five</p>"
    page.do("fill", editor, value="# Title\n[bad](javascript:alert(1)) <img src=x> *it*", format="markdown")
    assert page.run("return document.querySelectorAll('div :is(a, img)').length") == 0
    assert document_in(page.read()).startswith("# Title\n")
    assert page.fill(selector="textarea", find="b", value="$&")["value"] == "a $& c"


@pytest.mark.full
def test_a_form_says_which_field_is_absent_or_was_reset(show):
    page = show(
        f"{SENT}<input name=a oninput='form.b.value = ``'><input name=b oninput='form.a.value = ``'><button>Go</button></form>"
    )
    absent = page.fill_form(fields=form({"[name=a]": "1", "#none": "2"}), submit="button")
    assert (absent["code"], absent["error"][:15]) == ("not_found", "Field 2, #none:")
    assert page.run("return document.forms[0].a.value") == "1"
    reset = page.fill_form(fields=form({"[name=a]": "1", "[name=b]": "2"}), submit="button")
    assert (reset["code"], reset["error"][:7], page.run("return window.sent")) == ("mismatch", "Field 1", None)


def test_a_field_is_judged_after_a_redraw_and_after_it_loses_the_focus(show):
    page = show(f"""{SENT}<p><input name=short oninput="outerHTML = `<input name=short value=${{value.slice(0, 3)}}>`"></p>
        <input name=blur onblur="value = ''"><button>Go</button></form><label>Surname <input value=King></label>""")
    assert page.refused("fill", "[name=short]", value="123456") == "mismatch"
    assert page.refused("fill_form", fields=form({"[name=blur]": "x"}), submit="button") == "mismatch"
    assert page.refused("fill", "label=Surname", find="", value="x") == "invalid_arguments"
    assert page.get_tab_content(selector="label=Name")["code"] == "not_found"
    page.run("document.forms[0].short.maxLength = 5")
    assert page.refused("type_text", "[name=short]", text="4567\n") == "mismatch"
    assert page.run("return window.sent") is None


def test_text_that_a_page_passes_on_is_entered_once(show):
    spread = "[...value].forEach((digit, at) => parentNode.children[at].value = digit)"
    page = show(f"""<div><p><span id=tags></span><input id=tag oninput="const parts = value.split(',');
        value = parts.pop(); tags.append(...parts.map((part) => part + '×'))"></p></div>
        <div><p id=code><input oninput="{spread}"><input><input></p></div>""")
    assert "moved the text" in page.do("fill", "#tag", value="red,blue,")
    page.do("type_text", "#tag", text="grey,")
    page.do("fill", "#code :first-child", value="407")
    assert page.run("return [tags.innerText, ...[...code.children].map((one) => one.value)]") == [
        "red×blue×grey×",
        *"407",
    ]


def test_what_markdown_cannot_hold_is_not_lost_unsaid(show):
    html = '<p><b>Total</b> 10<sup>4</sup> is <span style="color:red">due</span></p><p>price <img alt="" src="a.png"> is ten</p>'
    page = show(f"<div contenteditable>{html}</div>")
    content = page.read()
    assert "10^4" in content and "edit with find" in content
    assert page.refused("fill", "div", value=document_in(content).replace("ten", "nine")) == "invalid_arguments"
    assert page.refused("fill", "div", find="price is", value="cost was") == "not_found"
    assert page.run("return document.querySelector('div').innerHTML") == html
    assert "It had colours" in page.do("fill", "div", value="New text")


def test_only_the_named_option_counts_as_chosen(show):
    page = show("""<button role=combobox aria-controls=menu onclick="menu.hidden = false">Inactive</button>
        <div role=listbox id=menu hidden><p role=option aria-disabled=true>Active<p role=option>Inactive<p role=option>Act</div>""")
    assert [page.refused("fill", "button", value=name) for name in ("Active", "Act")] == ["disabled", "mismatch"]

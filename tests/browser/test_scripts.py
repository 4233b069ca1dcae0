import pytest

from tests.support.site import Response

STRICT = {"Content-Security-Policy": "script-src 'self'; require-trusted-types-for 'script'"}


@pytest.mark.parametrize("target", ["page", "sandbox"])
def test_results_and_errors(show, target):
    page = show("")

    def run(code):
        return page.execute_script(code=code, target=target)

    tab_id = page.id if target == "page" else None
    assert run("return await Promise.resolve('é' + 1) // end") == {"result": "é1", "target": target, "tab_id": tab_id}
    assert run("1")["result"] is None
    assert run("const a = {n: 1n, m: new Map([[1, new Set([2])]])}, b = [1]; a.a = a; return [a, b, b, NaN]")[
        "result"
    ] == [{"n": "1", "m": {"1": [2]}, "a": "[circular]"}, [1], [1], None]
    assert run("throw new RangeError('Too far')") == {"error": "RangeError: Too far", "code": "script_error"}
    assert "SyntaxError" in run("return (")["error"]
    assert page.execute_script(code="1")["code"] == "invalid_arguments"


def test_a_page_script_works_under_a_strict_policy_but_reads_no_blob(browser, show, site):
    site.add("/own.js", Response("const secretOfPage = 42", "text/javascript"))
    page = show(url=site.add("/", Response("<script src=own.js></script><p id=x>Hi</p>", headers=STRICT)))
    assert page.run("return [secretOfPage, x]") == [42, '[p#x "Hi"]']
    browser.call("opfs_write", path="private.txt", content="private")
    url = browser.call("opfs_read", path="private.txt", mode="blob")["blobUrl"]
    assert page.execute_script(code=f"return (await fetch('{url}')).text()", target="page")["code"] == "script_error"
    assert page.run("return confirm('Go?')") is True


def test_the_sandbox_reaches_nothing(browser):
    names = "document window fetch XMLHttpRequest WebSocket chrome browser navigator importScripts postMessage CAT"
    code = f"return {names.split()}.filter((name) => name in Function('return this')())"
    assert browser.call("execute_script", code=code, target="sandbox", tab_id=10**7)["result"] == []
    assert "error" in browser.call("execute_script", code="await import('http://127.0.0.1/x.js')", target="sandbox")


def test_the_sandbox_survives_a_loop_and_bombs(browser, home):
    def run(code):
        return browser.call("execute_script", code=code, target="sandbox")

    assert "memory" in run("const all = []; for (;;) all.push(new Uint8Array(1e7))")["error"]
    assert run("const f = () => f() + 1; f()")["code"] == "script_error"
    home.configure({"tools.execute_script.timeout_secs": 1})
    assert run("for (;;) {}")["code"] == "timeout"
    home.configure({"tools.execute_script.timeout_secs": None})
    assert run("await new Promise((done) => setTimeout(done, 5)); return 2")["result"] == 2

"""Tokens and time, beside three peers from npm: python -m tests.bench.pages DATA"""

import argparse
import json
import re
import time
from collections import Counter
from contextlib import closing
from statistics import median

from tests.bench.contenders import AgentBrowser, DevTools, Playwright, Tabwright, install_peers
from tests.bench.corpus import samples
from tests.bench.measuring import report, scratch_home, tokens
from tests.support.pages import ANNOTATION
from tests.support.site import Response, Site

SAMPLE_SIZE, ROUNDS = 60, 25
POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
FORM = """<label>Name <input oninput="reached = Date.now()"></label><output></output>
    <button onclick="reached = Date.now(); document.querySelector('output').append('.')">Save</button>"""
# What the browser itself says is there: its rendered text, and the enabled controls that have a visible box.
VISIBLE = """[document.body.innerText, [...document.querySelectorAll(
      'a[href], button, input:not([type=hidden]), select, textarea, summary, [role=button], [role=tab], [role=link]')]
    .filter((one) => !one.disabled && one.checkVisibility({opacityProperty: true, visibilityProperty: true}))
    .filter((one) => [...one.getClientRects()].some((box) => box.width > 1 && box.height > 1 && box.right > 0))
    .map((one) => [one.getAttributeNames().find((name) => /^w[a-z]*\\d+$/.test(name)), one.getAttribute('id')])]"""


def timed(run):
    began = time.perf_counter()
    return run(), (time.perf_counter() - began) * 1000


def coverage(contender, read):
    """The numbers of visible words and controls, and of those that the read holds."""
    content = json.loads(read)["content"]
    text, controls = json.loads(contender.evaluate(VISIBLE))["result"]
    # An annotation or a mark may stand inside what the browser gives as one word.
    words, annotations = Counter(re.findall(r"\w+", text.lower())), set(re.findall(ANNOTATION, content))
    plain = re.sub(ANNOTATION, " ", content).lower()
    found, joined = Counter(re.findall(r"\w+", plain)), re.sub(r"\W", "", plain)
    kept = sum(count if found[word] >= count else min(count, joined.count(word)) for word, count in words.items())
    annotated = sum(f"[{stamp}]" in annotations or f"#{name}" in annotations for stamp, name in controls)
    return Counter(words=words.total(), kept=kept, controls=len(controls), annotated=annotated)


def measure(contender, site, urls):
    figures, covered = {"Tokens": [], "Read": [], "Read again": []}, Counter()
    for url in urls:
        contender.open(url)
        read, milliseconds = timed(contender.read)
        figures["Tokens"].append(tokens(read))
        figures["Read"].append(milliseconds)
        figures["Read again"].append(timed(contender.read)[1])
        covered += coverage(contender, read) if isinstance(contender, Tabwright) else Counter()
    if covered:
        print(
            f"Kept: {covered['kept'] / covered['words']:.2%} of words, {covered['annotated'] / covered['controls']:.2%} of controls"
        )
    contender.open(site.add("/form", FORM))
    page = contender.read()
    button, field = contender.find(page, "Save"), contender.find(page, "Name")
    for number in range(ROUNDS):
        for name, act in (
            ("Click", lambda: contender.click(button)),
            ("Fill", lambda n=number: contender.fill(field, str(n))),
        ):
            began = time.time() * 1000
            figures.setdefault(f"{name}'s result", []).append(timed(act)[1])
            answer, milliseconds = timed(lambda: contender.evaluate("reached"))
            figures.setdefault(f"{name} reaches", []).append(int(re.search(r"\d{13}", answer)[0]) - began)
            figures.setdefault("Evaluate", []).append(milliseconds)
    medians = {name: median(values) for name, values in figures.items()}
    return medians | ({"Definitions": tokens(contender.definitions())} if hasattr(contender, "definitions") else {})


def scaling(contender, site):
    times = []
    for elements in (100_000, 10_000):
        row = "<div><span>Row of text</span> <b>bold</b> <i>more</i> <a href=/x>link</a></div>"
        url, reads = site.add(f"/{elements}", row * (elements // 5)), []
        for _ in range(3):
            contender.open(url)
            reads.append(timed(contender.read)[1])
        times.append(median(reads))
    report("Reading 100,000 elements, against 10,000", *times, 12)


def whole_form(contender, site):
    contender.open(site.add("/ten", "".join(f"<p><input name=f{number}>" for number in range(10))))
    selectors, together, apart = [f"[name=f{number}]" for number in range(10)], [], []
    for turn in range(7):
        fields = [{"selector": selector, "value": f"Form {turn}"} for selector in selectors]
        together.append(timed(lambda fields=fields: contender.call("fill_form", fields=fields))[1])
        apart.append(sum(timed(lambda one=one, turn=turn: contender.fill(one, f"Fill {turn}"))[1] for one in selectors))
    report("A form of ten fields, against ten fills", median(together), median(apart), 0.4)


def main(data, only, shift):
    install_peers()
    pages = list(samples(data))
    results = {}
    with closing(Site()) as site:
        chosen = [pages[number * len(pages) // SAMPLE_SIZE + shift] for number in range(SAMPLE_SIZE)]
        urls = [site.add(f"/{number}", Response(one.html, headers=POLICY)) for number, one in enumerate(chosen)]
        for kind in (Tabwright, Playwright, DevTools, AgentBrowser):
            if kind.__name__ in only or not only:
                with scratch_home() as home, closing(kind(home)) as contender:
                    home.configure({"permissions.allow_sites": [site.origin]})
                    results[kind.name] = measure(contender, site, urls)
                    print(kind.name, {name: round(value, 1) for name, value in results[kind.name].items()}, flush=True)
                    if kind is Tabwright:
                        scaling(contender, site)
                        whole_form(contender, site)
    if only:
        return
    ours, playwright = results.pop(Tabwright.name), results[Playwright.name]
    report("Tokens a page, against Playwright MCP", ours["Tokens"], playwright["Tokens"], 0.3, "")
    report("Tokens of definitions, against Playwright MCP", ours["Definitions"], playwright["Definitions"], 0.65, "")
    report("Read again, against Playwright MCP", ours["Read again"], playwright["Read again"], 0.74)
    for name, target in (("Tokens", 0.4), ("Read", 1), ("Evaluate", 1), ("Click reaches", 1), ("Fill reaches", 1)):
        best = min(results, key=lambda peer: results[peer][name])
        report(f"{name}, against {best}", ours[name], results[best][name], target, "" if name == "Tokens" else "ms")
    waiting = min(results[kind.name]["Click's result"] for kind in (Playwright, DevTools))
    report("Click's result, against the fastest peer that waits", ours["Click's result"], waiting, 0.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("only", nargs="*", help="some of Tabwright, Playwright, DevTools and AgentBrowser")
    parser.add_argument("--shift", type=int, choices=range(9), default=0, help="take another sample of pages")
    main(**vars(parser.parse_args()))

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isBlocked } from "../../extension/src/background/tabs/blocking";
import { changesBetween } from "../../extension/src/background/tabs/changes";
import { Joiner, split, wellFormedJson } from "../../extension/src/bridge/chunks";
import { parseKey } from "../../extension/src/page/keys";
import { ANNOTATION, bare, clean, finish, numberOf, STAMP, stampOf } from "../../extension/src/page/notation";
import { normalise } from "../../extension/src/workspace/paths";

fc.configureGlobal({ seed: 1, numRuns: 300 });
const madeOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));

describe("chunks", () => {
  test("join to the text, and never part a surrogate pair", () => {
    fc.assert(
      fc.property(fc.string({ unit: "grapheme", minLength: 1 }), fc.integer({ min: 1, max: 9 }), (text, size) => {
        const [chunks, joiner] = [[...split(text, 1, size)], new Joiner()];
        expect(chunks.every((chunk) => chunk.text.isWellFormed())).toBe(true);
        expect(chunks.map((chunk) => joiner.add(chunk)).at(-1)).toBe(text);
      }),
    );
  });

  test("hold only text that UTF-8 can carry", () => {
    const texts = madeOf("\ud83d", "\ude00", "\\", "ud83d", "a");
    fc.assert(fc.property(texts, (text) => expect(JSON.parse(wellFormedJson(text))).toBe(text.toWellFormed()) && true));
  });
});

test("a path stays in the workspace, and has one spelling", () => {
  fc.assert(
    fc.property(madeOf("/", "\\", ".", "..", "a", "é"), (spelt) => {
      let path = "";
      try {
        path = normalise(spelt);
      } catch (error) {
        expect(error.phrase.parameters.why.code).toBe("path_leaves_workspace");
        return;
      }
      expect(path.split("/").filter((name) => path && /^\.{0,2}$|\\/.test(name))).toEqual([]);
      expect(normalise(path)).toBe(path);
    }),
  );
});

test("/workspace is the root, and workspace a folder in it", () => {
  const spellings = [
    "/workspace",
    "/workspace/a",
    "\\workspace\\a",
    "workspace/a",
    "/workspace/workspace/a",
    "/workspaces",
  ];
  expect(spellings.map(normalise)).toEqual(["", "a", "a", "workspace/a", "workspace/a", "workspaces"]);
});

test("no text of a page reads as an annotation", () => {
  const texts = madeOf("{", "}", "[w1]", "#a", "{[w2]}", "\u200b", "\x03", "\x04", " ");
  fc.assert(fc.property(texts, (text) => finish(clean(text)).match(ANNOTATION) === null));
});

test("changes tell a changed control from one that went, and see a new order", () => {
  expect(changesBetween(["a {#x}", "b {#y}", "same"], ["a! {#x}", "same"])).toEqual({
    text: "a! {#x}",
    gone: ["b"],
    gone_count: 1,
  });
  expect(changesBetween(["1", "2", "3"], ["3", "1", "2"]).text).toBe("3");
});

test("a blocked host covers its subdomains and spellings, and no lookalike", () => {
  const urls = ["https://A.b.example./", "blob:https://b.example/1", "http://ab.example/", "http://b.example.org/"];
  expect(urls.map((url) => isBlocked(url, ["b.example"]))).toEqual([true, true, false, false]);
});

test("* blocks public sites alone", () => {
  const blocked = (hosts) => hosts.split(" ").filter((host) => isBlocked(`http://${host}/`, ["*"]));
  expect(blocked("localhost:3000 127.0.0.1 10.0.0.2 172.31.0.1 192.168.1.1 [::1] [fd00::1] nas nas.lan")).toEqual([]);
  expect(blocked("0.0.0.0 100.64.0.1 100.127.0.1 app.localhost.")).toEqual([]);
  const outside = "a.example 10.example 10.1.example 172.32.0.1 100.128.0.1 8.8.8.8 [2606:4700::1] localhost.example";
  expect(blocked(outside)).toEqual(outside.split(" "));
});

test("every name for this machine is one host", () => {
  for (const host of ["localhost", "a.localhost", "127.0.0.2", "0.0.0.0", "[::1]"]) {
    const entries = ["localhost", "127.0.0.1:81", "[::1]", "[::1]:82", "10.0.0.1"];
    expect(entries.map((entry) => isBlocked(`http://${host}:81/`, [entry]))).toEqual([true, true, true, false, false]);
  }
});

test("selectors as models write them", () => {
  expect(["[w2]", "w2", " {[w2]} ", 'textbox "To" {[w2]}'].map(bare)).toEqual(Array(4).fill("[w2]"));
  const kept = ['[title="{a}"]', "a {#one} b {#two}", "#w2", "text=Insert {name}", "text=Tag {#one}", "Insert {name}"];
  expect(kept.map(bare)).toEqual(kept);
});

test("keys as models write them", () => {
  expect(parseKey("ctrl+shift+a")).toMatchObject({ key: "A", code: "KeyA", ctrlKey: true, shiftKey: true });
  expect(["+", "Control++", "esc", " "].map((name) => parseKey(name).key)).toEqual(["+", "+", "Escape", " "]);
});

test("a stamp stands for one number", () => {
  expect([1, 999, 1000, 26_999, 27_000].map(stampOf)).toEqual(["w1", "w999", "wa0", "wz999", "waa0"]);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 18_000_000 }), (number) => {
      expect(numberOf(`[${stampOf(number)}]`.match(STAMP)[1])).toBe(number);
    }),
  );
});

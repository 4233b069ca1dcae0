import { expect, test } from "vitest";
import { withoutCredentials } from "../../extension/src/background/tabs/credentials";
import { htmlOf } from "../../extension/src/background/tabs/markdown";
import { holds } from "../../extension/src/page/fields/compare";

test.each([
  ["2025550147", "(202) 555-0147"],
  ["202-555-0147", "+1 (202) 555 0147"],
  ["2025550147", "+1 202 555 0147"],
  ["sw1a1aa", "SW1A 1AA"],
  ["1234.5", "$ 1,234.50"],
  ["1234.5", "1.234,50 €"],
  ["-20", "-$20.00"],
  ["1/2/2026", "01/02/2026"],
  ["03032027", "03/03/2027"],
  ["12", "12 kg"],
  ["12,50", "12.50"],
  ["$1,200", "1200"],
  ["1,234,567.5", "1234567.50"],
  ["", "+1 (___) ___-____"],
  ["", "(___) ___-____"],
])("%s is held as %s", (wanted, held) => expect(holds(held, wanted, "")).toBe(true));

test.each([
  ["2025550147", "(720) 255-5014", ""],
  ["12.5", "125", ""],
  ["1.000", "1000", ""],
  ["-5", "5", ""],
  ["12,50", "1,250.00", ""],
  ["-1,200", "1200", ""],
  ["", "(0__) ___-____", "(303) 555-0000"],
  ["5", "50", ""],
  ["007", "7", ""],
  ["ada@example.org", "adaexampleorg", ""],
  ["Zoë", "Zo", ""],
  ["Ada King", "AdaKing", ""],
  ["new", "oldnew", "old"],
  ["Ann", "Annabelle", "Annabelle"],
  ["", "old", "old"],
])("%s is not held as %s", (wanted, held, before) => expect(holds(held, wanted, before)).toBe(false));

test.each([
  ["https://ada:pw@a.example/?q=1&api_key=abc", "https://…@a.example/?q=1&api_key=…"],
  ["Authorization: Bearer abcdefgh123", "Authorization: Bearer …"],
  ["Cookie: a=1; b=2", "Cookie: …"],
  ['{author: "Ada", password: "a b"}', '{author: "Ada", password: …}'],
])("credentials leave %s", (text, shown) => expect(withoutCredentials(text)).toBe(shown));

test("Markdown for an editor keeps HTML and tildes as text, and a line as a paragraph", () => {
  expect(htmlOf("<b>1~2 or 3~4</b>\n~~old~~")).toBe("<p>&lt;b&gt;1~2 or 3~4&lt;/b&gt;</p><p><del>old</del></p>");
  expect(htmlOf("- a\nb")).toBe("<ul><li>a</li></ul><p>b</p>");
});

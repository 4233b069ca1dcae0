import { expect, test } from "vitest";
import { continued } from "../../extension/src/panel/continuing";

const HEAD = "Prices:\n\n| Item | 价格 |\n|---|--:|\n| Tea | 3 |\n";
const REST = "| Cake | 1250 |\n| Pie | 7 |\n\nDone.";

test.each([
  ["| Cake | 12", "50 |\n| Pie | 7 |\n\nDone."],
  ["| Cake ", "| 1250 |\n| Pie | 7 |\n\nDone."],
  ["| Cake | 12", REST],
  ["| Ca", `\n\n${REST}`],
  ["| Cake | 12", `| Item | 价格 |\n|-|-|\n${REST}`],
  ["", REST],
  ["| Cake | 1250 |", "| Pie | 7 |\n\nDone."],
  ["| Cake | 1250 |", "\n| Pie | 7 |\n\nDone."],
  ["| Cake | 1250 |\n| Pie | 7 |", "Done."],
])("a table cut at %j goes on with %j", (cut, rest) => expect(continued(HEAD + cut, rest)).toBe(HEAD + REST));

test("words before the rows don't split the table, and are kept", () => {
  const whole = continued(`${HEAD}| Cake | 12`, `The rest:\n\n${REST}`);
  expect(whole).toContain("The rest:");
  expect(whole).toContain(`| Tea | 3 |\n${REST}`);
});

test("a cut row that is not given again stays", () =>
  expect(continued(`${HEAD}| Cake | 12`, "| Pie | 7 |")).toBe(`${HEAD}| Cake | 12\n| Pie | 7 |`));

test("text and code go on as they are", () => {
  expect(continued(`${HEAD}\nIt is wor`, "th it")).toBe(`${HEAD}\nIt is worth it`);
  expect(continued("```sh\nls |", " wc\n```")).toBe("```sh\nls | wc\n```");
});

import { expect, test } from "vitest";
import { findPassage, lettersOf } from "../../extension/src/page/passage";

test.each([
  ["white space and case", "Menu. The LAST ferry\nleaves. End", "the last  ferry leaves", ["The last ferry leaves"]],
  ["list numbers", "Stops: Oslo Bergen Trondheim. End", "1. Oslo\n2. Bergen\n3. Trondheim", ["Oslo Bergen Trondheim"]],
  [
    "a gap",
    "Boats leave every hour. The cafe is shut. The last one goes at nine tonight.",
    "Boats leave every hour. … The last one goes at nine tonight.",
    ["Boats leave every hour", "The last one goes at nine tonight"],
  ],
  [
    "a heading that is also in the contents",
    `Winter timetable and fares ${"x".repeat(6000)} Winter timetable and fares Adults 5`,
    "Winter timetable and fares\n1. Adults 5",
    ["Winter timetable and fares Adults 5"],
  ],
  [
    "a page that changed",
    "The harbour master closes the outer gate in a storm, always.",
    "The harbour master closes the outer gate in a storm. Tickets bought for that day can be used on any other day.",
    ["The harbour master closes the outer gate in a storm"],
  ],
  ["Arabic vowel marks", "قبل. تُغادِرُ العبّارة مساءً. بعد", "تغادر العبارة مساء", ["تغادر العبارة مساء"]],
  [
    "Chinese",
    "末班渡轮九点开。咖啡馆已关。请提前到码头。",
    "末班渡轮九点开…请提前到码头",
    ["末班渡轮九点开", "请提前到码头"],
  ],
  ["a few common words", "One of the best walks in town.", "One of the ferries was sold to Malta last year.", []],
  ["no letters", "Some text", "… | —", []],
])("a passage and %s", (_, page, passage, pieces) => {
  const letters = lettersOf(page);
  expect(findPassage(passage, letters).map((span) => letters.slice(...span))).toEqual(pieces.map(lettersOf));
});

import { expect, test } from "vitest";
import { continued } from "../../extension/src/panel/continuing";
import cases from "./continuations.json";

test.each(cases)("$case", ({ start, rest, whole }) => expect(continued(start, rest)).toBe(whole));

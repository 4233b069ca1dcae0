/** Options are chosen by name. Two of one name are told apart by their groups, as "Texas: Paris". */
import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { squash } from "../dom";
import { clean } from "../notation";
import { lettersOf } from "./compare";

const MAX_NAMED = 10;

export function groupOf(option: Element): string {
  const group = option.closest("optgroup, [role=group]");
  const titleId = group?.getAttribute("aria-labelledby");
  const title = titleId ? (option.getRootNode() as Document).getElementById(titleId)?.textContent : undefined;
  return squash(clean(title ?? group?.getAttribute("label") ?? group?.ariaLabel ?? ""));
}

export const withGroup = (option: Element, name: string) => (groupOf(option) ? `${groupOf(option)}: ${name}` : name);

/** In either order, and with any punctuation. */
export function isNamedWithGroup(option: Element, name: string, wanted: string): boolean {
  const [group, own, given] = [groupOf(option), name, wanted].map((text) => lettersOf(text).toLowerCase());
  return Boolean(group) && (given === `${group}${own}` || given === `${own}${group}`);
}

/** A list may offer one value twice, as among the usual countries and among all. */
export function onlyOption<T extends Element>(options: T[], describe: (option: T) => string): T | undefined {
  const meaningOf = (option: T) =>
    option.getAttribute("value") ?? option.getAttribute("data-value") ?? withGroup(option, squash(option.textContent));
  if (new Set(options.map(meaningOf)).size <= 1) return options[0];
  const choices = options.slice(0, MAX_NAMED).map(describe).join(", ");
  throw new TabwrightError("ambiguous", phrase("option_ambiguous", { count: options.length, choices }));
}

/** A name that `fill` takes for this option alone: with its group or its value, if another means something else by it. */
export function distinctLabel(option: HTMLOptionElement): string {
  const { label, value } = option;
  const group = groupOf(option);
  // Where options have no values, a page may go by their groups.
  const differs = (other: HTMLOptionElement) =>
    other.value !== value || (!option.hasAttribute("value") && group !== "" && groupOf(other) !== group);
  const all = label ? [...(option.closest("select")?.options ?? [])] : [];
  const namesakes = all.filter((other) => other.label === label && !other.disabled && differs(other));
  if (!namesakes.length) return label;
  return group && namesakes.every((other) => groupOf(other) !== group)
    ? withGroup(option, label)
    : `${label} (${value})`;
}

/** As a read lists them: "Any; France: Paris, Lyon; Texas: Paris". */
export function inGroups(options: HTMLOptionElement[]): string {
  const parts = options.map((option, index) => {
    const [label, previous] = [squash(clean(option.label)), options[index - 1]];
    if (previous?.parentElement === option.parentElement) return `, ${label}`;
    return `${previous ? "; " : ""}${withGroup(option, label)}`;
  });
  return parts.join("");
}

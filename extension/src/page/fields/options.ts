/** The options of a combobox that a page draws itself. */
import { isField } from "../controls";
import { ancestry, hasWords, roots, squash } from "../dom";
import { isSecret } from "../secrets";
import { isShown } from "../sight";
import { controlSelector } from "../stamps";
import type { Check } from "./job";
import { shownValue } from "./job";
import { isNamedWithGroup, onlyOption, withGroup } from "./namesakes";

const OPTION = "[role=option], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox], [role=treeitem]";
const LIST = `:has(${OPTION})`;
const UNMARKED_OPTION = `[role=listbox]:not(${LIST}) a`;
const COMBOBOX = "[role=combobox], [aria-haspopup=listbox], [aria-autocomplete=list], [aria-autocomplete=both]";
const SEARCH = "[type=search], [name=q], :is(search, [role=search]) *";
const MAX_LEVELS = 3;

export const isCombobox = (field: Element) => field.matches(COMBOBOX) || Boolean(field.closest("[role=combobox]"));

/** A suggestion of a site's search leads away, where the value was only to be typed. */
export const isSearch = (field: Element) => field.matches(SEARCH);

export class Options {
  private readonly shownBefore = new Set(allShown());
  private readonly textBefore: string;
  private readonly aroundBefore: string[];

  constructor(
    private readonly field: Element,
    private readonly wanted: string,
  ) {
    this.textBefore = shownText(field);
    this.aroundBefore = textsAround(field);
  }

  /** Those of the list that it names or, if it names none, any that have appeared since. */
  shown(): Element[] {
    const owners = [this.field, this.field.closest("[role=combobox]")];
    const ids = owners.flatMap((one) =>
      `${one?.getAttribute("aria-controls")} ${one?.getAttribute("aria-owns")}`.split(" "),
    );
    const isOwn = (option: Element) => ancestry(option).some((one) => one === this.field || ids.includes(one.id));
    const hasList = ids.some((id) => (this.field.getRootNode() as Document).getElementById(id)?.matches(LIST));
    return allShown().filter((option) => isOwn(option) || (!hasList && !this.shownBefore.has(option)));
  }

  /** By its name, as on a `select`. With `mayBePart`, also the only one whose name holds the words. */
  find(mayBePart: boolean): Element | undefined {
    const [options, name] = [this.shown(), squash(this.wanted)];
    const named = (test: (text: string) => boolean) => options.filter((option) => test(optionName(option)));
    const same = named((text) => text.toLowerCase() === name.toLowerCase());
    const partly = mayBePart && name ? named((text) => text.toLowerCase().includes(name.toLowerCase())) : [];
    const grouped = options.filter((option) => isNamedWithGroup(option, optionName(option), name));
    const matches = [named((text) => text === name), same, grouped, partly.length === 1 ? partly : []];
    return onlyOption(
      matches.find((found) => found.length) ?? [],
      (option) => `${JSON.stringify(withGroup(option, optionName(option)))} {${controlSelector(option)}}`,
    );
  }

  /** Call it before the click, which may remove the option. */
  checkFor(option: Element): () => Check {
    const chosen = optionName(option);
    const name = chosen.toLowerCase();
    return () => {
      const text = shownText(this.field);
      const isMarked = option.isConnected && isSelected(option);
      const value = isSecret(this.field) ? null : shownValue(text);
      const hasChanged = text !== this.textBefore;
      if (text.toLowerCase() === name || (hasChanged && hasWords(text, name))) return { verdict: "exact", value };
      // A menu may list what was chosen below itself.
      const isListed = (around: string, level: number) =>
        hasWords(around, name) && !hasWords(this.aroundBefore[level] ?? "", name);
      if (!hasChanged && value !== null && textsAround(this.field).some(isListed))
        return { verdict: "exact", value: chosen };
      // Some show a code or a count in the name's place.
      const isChosen = isMarked || value === null || (hasChanged ? text !== "" : hasWords(text, name));
      return { verdict: isChosen ? "close" : "wrong", value };
    };
  }
}

export const optionName = (option: Element) =>
  squash((option as HTMLElement).innerText || option.textContent || option.ariaLabel);

const isSelected = (option: Element) => option.ariaSelected === "true" || option.ariaChecked === "true";

/** In a list that takes several, a click would take it out again. */
export const isTaken = (option: Element) =>
  isSelected(option) && Boolean(option.closest("[aria-multiselectable=true]"));

function allShown(): Element[] {
  return [...roots()].flatMap((root) => [...root.querySelectorAll(`${OPTION}, ${UNMARKED_OPTION}`)]).filter(isShown);
}

/** A choice stands in the input, or beside it. */
export function shownText(field: Element): string {
  if (isSecret(field)) return "";
  if (isField(field) && field.value) return field.value;
  return textsAround(field).find(Boolean) ?? "";
}

/** From the nearest outwards, without labels and open lists. */
function textsAround(field: Element): string[] {
  const texts = ancestry(field)
    .take(MAX_LEVELS)
    .map((one) => {
      const lists = [...one.querySelectorAll<HTMLElement>("[role=listbox], [role=menu], label")].filter(isShown);
      return lists.reduce((text, list) => text.replace(list.innerText, ""), (one as HTMLElement).innerText ?? "");
    });
  return [...texts.map(squash)];
}

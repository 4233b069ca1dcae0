/** The user's actions in order, without those that were only the way to another. */
import type { Action } from "../../page/recording/messages";
import type { PageDialog } from "../../protocol";

/** An action in a tab, with what the browser has told of it since. */
export interface Entry extends Action {
  tabId: number;
  tabUrl: string;
  /** The ids of the reports that it has taken in. */
  ids: string[];
  dialogs: PageDialog[];
  newTabs: Record<number, string>;
  downloads: number[];
  /** When its page was last looked at for its answer. */
  watchedUntil?: number;
}

const isPassive = ({ tool, arguments: given }: Entry) => tool === "hover" || (tool === "fill" && !given.submit);

export class Entries {
  all: Entry[] = [];

  /** `hasEffect` says whether an entry has sent or opened something, so that it must stay. */
  constructor(private readonly hasEffect: (entry: Entry) => boolean) {}

  add(action: Action, tabId: number, tabUrl: string): void {
    const isReplaced = (entry: Entry) => entry.ids.some((id) => action.replaces?.includes(id));
    const isSecondClick = action.tool === "click";
    this.all = this.all.filter(
      (entry) => !isReplaced(entry) || (!isSecondClick && !entry.edit && !entry.isTentative && this.hasEffect(entry)),
    );
    const entry = { ...action, tabId, tabUrl, ids: [action.id], dialogs: [], newTabs: {}, downloads: [] };
    if (!action.edit || !this.merged(entry)) this.all.push(entry);
  }

  /** A tentative action is a step after all. */
  confirm(id: string): void {
    for (const entry of this.all) if (entry.id === id) entry.isTentative = false;
  }

  /** False if the edit is a step of its own. */
  private merged(entry: Entry): boolean {
    const { edit } = entry;
    const known = this.all.findLast((other) => other.edit?.field === edit?.field && !other.arguments.submit);
    if (!edit || !known?.edit) return false;
    const after = this.all.slice(this.all.indexOf(known) + 1);
    // A frame may tell of its last letters after another frame has told of the next click.
    const between = edit.isEcho ? after : after.filter(({ time }) => time <= entry.time);
    const isFormatting = (other: Entry) => other.isFormatting && entry.targets[0]?.multiline && !this.hasEffect(other);
    const isIdle = (other: Entry) =>
      other.isTentative && !this.hasEffect(other) && other.targets[0]?.role === "textbox";
    const isSameStep = between.every((other) => isPassive(other) || isFormatting(other) || isIdle(other));
    // A box that saves itself does so at each click.
    if (!isSameStep || (!edit.isTyping && !entry.arguments.submit && this.hasEffect(known))) return edit.isEcho;

    const staysInPlace = (edit.isEcho || !between.length) && !entry.arguments.submit;
    const merged = {
      ...known,
      arguments: entry.arguments,
      targets: entry.targets,
      trigger: entry.trigger,
      ids: [...known.ids, entry.id],
    };
    merged.edit = { ...edit, earlier: known.edit.earlier };
    const kept = this.all.filter((other) => !between.includes(other) || !isFormatting(other));
    if (staysInPlace) this.all = kept.map((other) => (other === known ? merged : other));
    else this.all = [...kept.filter((other) => other !== known), { ...merged, time: entry.time }];
    return true;
  }
}

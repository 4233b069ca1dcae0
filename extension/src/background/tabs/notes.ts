/** What has happened in a tab, and no result has reported yet. */
import { phrase } from "../../bridge/phrases";
import { pageWords } from "../../page/notation";
import type { Dialog } from "../../page/world/dialogs";
import type { InvalidField, Notes, PageDialog, Phrase } from "../../protocol";

const MAX_NOTES = 20;
const DIALOG_KINDS = ["alert", "confirm", "prompt", "beforeunload"];
const DIALOG_OUTCOMES = ["accepted", "answered", "dismissed"];

interface Note extends Partial<Notes> {
  /** Of the page whose words it holds. */
  url?: string;
}

export class TabNotes {
  /** The latest, also after a result has reported them. */
  alerts: { text: string; url: string; time: number }[] = [];
  private untold: Note[] = [];

  get isEmpty(): boolean {
    return !this.untold.length;
  }

  remark(said: Phrase): void {
    this.add({ remarks: [said] });
  }

  /** Something went wrong, though the call did not fail. */
  trouble(said: Phrase, url?: string): void {
    this.add({ troubles: [said], url });
  }

  addInvalidField({ name, cause }: InvalidField, url: string): void {
    this.add({ invalid_fields: [{ name: pageWords(name), cause: pageWords(cause) }], url });
  }

  addDialog({ kind, text: said, outcome }: Dialog, url: string): void {
    const text = pageWords(said);
    if (kind === "open") this.trouble(phrase("popup_blocked", { address: JSON.stringify(text) }), url);
    if (kind === "print") this.remark(phrase("print_skipped"));
    // The page can forge what it tells of its own dialogs.
    if (!DIALOG_KINDS.includes(kind) || !DIALOG_OUTCOMES.includes(outcome)) return;
    if (kind === "alert") this.alerts = [...this.alerts.slice(1 - MAX_NOTES), { text, url, time: Date.now() }];
    this.add({ dialogs: [{ kind: kind as PageDialog["kind"], text, outcome }], url });
  }

  /** A page that may not be read has its words left out. */
  take(mayRead: (url: string) => boolean): Notes {
    const notes = this.untold
      .splice(0)
      .map((note): Note => (!note.url || mayRead(note.url) ? note : { remarks: [phrase("foreign_dialog_closed")] }));
    return {
      dialogs: notes.flatMap(({ dialogs = [] }) => dialogs),
      invalid_fields: notes.flatMap(({ invalid_fields = [] }) => invalid_fields),
      troubles: notes.flatMap(({ troubles = [] }) => troubles),
      remarks: notes.flatMap(({ remarks = [] }) => remarks),
    };
  }

  private add(note: Note): void {
    if (this.untold.length < MAX_NOTES) this.untold.push(note);
  }
}

/** Carries an action's holds to the host, which fetches each with its answer to the one before. */
import type { Dialog } from "../../page/world/dialogs";
import type { BrowserCalls, Trigger } from "../../protocol";

export type Hold = NonNullable<BrowserCalls["page.hold"]["reply"]>;
export type Clearance = NonNullable<BrowserCalls["page.hold"]["call"]["clearance"]>;

/** What a tab asks of the holder of the action that is under way. */
export interface Holding {
  /** Whether the press that was last cleared is an approved one, on a button or a link. */
  readonly allowsOneClick: boolean;
  clears(trigger: Trigger | null): Promise<boolean>;
  answer(dialog: Dialog, url: string, closed: Promise<boolean>): Promise<boolean | undefined>;
  keeps(dialog: Dialog, url: string): boolean;
  mayLeave(method: string, url: string, headers: Record<string, string>): Promise<boolean>;
}

/** The two ends of one action's holds. Either end may come first. */
export class Line {
  private next = Promise.withResolvers<Hold | null>();
  private reply: PromiseWithResolvers<Clearance> | undefined;
  private isClosed = false;

  put(hold: Hold): Promise<Clearance> {
    if (this.isClosed) return Promise.resolve("refused");
    this.reply = Promise.withResolvers();
    this.next.resolve(hold);
    return this.reply.promise;
  }

  take(clearance: Clearance | null): Promise<Hold | null> {
    if (clearance && !this.isClosed) {
      this.next = Promise.withResolvers();
      this.reply?.resolve(clearance);
    }
    return this.isClosed ? Promise.resolve(null) : this.next.promise;
  }

  close(): void {
    this.isClosed = true;
    this.reply?.resolve("refused");
    this.next.resolve(null);
  }
}

const lines = new Map<string, Line>();

export function lineOf(id: string, signal: AbortSignal): Line {
  const line = lines.get(id) ?? new Line();
  lines.set(id, line);
  signal.addEventListener("abort", () => endLine(id));
  return line;
}

export function endLine(id: string): void {
  lines.get(id)?.close();
  lines.delete(id);
}

export const nextHold = (id: string, clearance: Clearance | null, signal: AbortSignal) =>
  lineOf(id, signal).take(clearance);

/** What a recorded frame and the background say to each other. */
import type {
  ElementDescriptor,
  InvalidField,
  Line,
  PageDialog,
  PageOutcome,
  Phrase,
  Pointed,
  Trigger,
} from "../../protocol";

export const RECORDING_PORT = "recording";

export type Purpose = Pointed["purpose"];

/** Something that the user did, as the tool call that would do it again. */
export interface Action {
  id: string;
  time: number;
  /** Of its frame. */
  url: string;
  tool: string;
  arguments: Record<string, unknown>;
  targets: ElementDescriptor[];
  /** The ids of earlier actions that were only the way to this one, such as opening a menu. */
  replaces?: string[];
  /** It is a step only if the page answers it. */
  isTentative?: boolean;
  /** A press in an editor's toolbar, which the editor's value accounts for. */
  isFormatting?: boolean;
  invalid?: InvalidField[];
  /** What it sets off, from which the host tells what the routine must be allowed. */
  trigger?: Trigger | null;
  edit?: Edit;
  file?: { name: string; base64: string };
  pointed?: Pointed;
}

export interface Edit {
  /** The same for all edits of one field. */
  field: string;
  earlier: string | null;
  isTyping: boolean;
  /** The value changed without further input, as when a mask formats it. */
  isEcho: boolean;
}

/** What one frame showed at one moment. */
export interface Look {
  time: number;
  url: string;
  lines: Line[];
  state: Pick<PageOutcome, "status" | "language" | "is_loading" | "wants_login">;
}

export type FromPage =
  | { kind: "action"; action: Action }
  | { kind: "look"; look: Look }
  /** The page has reacted to this tentative action. */
  | { kind: "reaction"; id: string }
  /** The browser's own menu has opened. `click` is what its "Open in new tab" would do. */
  | { kind: "menu"; click: Action | undefined }
  | { kind: "dialog"; dialog: PageDialog; answer: string | null }
  | { kind: "warning"; warning: Phrase }
  | { kind: "frames" | "stopped" | "gaveUpPointing" };

export type ToPage =
  | { kind: "look" | "stop" | "reportEarlier" }
  | { kind: "point"; purpose: Purpose | null }
  | { kind: "pointAtMenu"; purpose: Purpose };

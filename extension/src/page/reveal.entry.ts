/** Injected into a tab's frames when the user clicks a citation. It listens to no message. */
import { find, show } from "./reveal";

const reveal = { find, show };

export type WithReveal = typeof globalThis & { tabwrightReveal?: typeof reveal };

// The first copy stays, as it holds the timer of a highlight that may be on show.
(globalThis as WithReveal).tabwrightReveal ??= reveal;

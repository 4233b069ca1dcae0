/** What only the page's own world can do. Each method gets the element that it was asked on. */
import { markClickables } from "./clickables";
import { sendClipboardEvent } from "./clipboard";
import { takeMessages } from "./console";
import { answerDialogs, type DialogPolicy, stopAnswering, takeDialogs } from "./dialogs";
import { modelOf } from "./editors";
import { runFrames } from "./frames";
import { offeredUrls, takeAttempts, watchOffers } from "./offers";
import { dropFile, offerFile, withdrawOffer } from "./uploads";

export const worldApi = {
  markClickables,
  sendClipboardEvent,
  answerDialogs: (_: Element, policy: DialogPolicy | null) => answerDialogs(policy),
  giveWay: stopAnswering,
  watchOffers,
  offeredUrls,
  takeHeard: () => ({ dialogs: takeDialogs(), messages: takeMessages(), attempts: takeAttempts() }),
  modelOf,
  runFrames,
  offerFile,
  withdrawOffer,
  dropFile,
};

export type WorldApi = typeof worldApi;

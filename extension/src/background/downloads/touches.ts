/** Whether the user has had a hand in a tab. */
import { Frame } from "../tabs/frame";
import { tabSession } from "../tabs/session";

export interface Offers {
  frame: Frame;
  urls: string[];
  /** When the user clicked or typed there, without our own real input. */
  touches: number[];
  /** If the page was used before our script came: when that came. */
  usedBefore: number;
}

/** Undefined for a frame that doesn't answer. */
export async function offersIn(tabId: number, frameIds: Iterable<number>): Promise<(Offers | undefined)[]> {
  const session = await tabSession(tabId);
  const ask = async (frame: Frame) => {
    const { touches, ...rest } = await frame.call("offers");
    return { frame, ...rest, touches: touches.filter((time) => !session.devtools.gaveInputAt(time)) };
  };
  return Promise.all([...frameIds].map((id) => ask(new Frame(session, id)).catch(() => undefined)));
}

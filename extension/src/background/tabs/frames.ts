/** The frames of a tab, and which of them a call may look into. */
import type { Checked } from "../../protocol";
import { isBlocked } from "./blocking";
import { Frame } from "./frame";
import type { TabSession } from "./session";
import { sleep } from "./tabs";

const ANSWER_MS = 2000;

export type FrameInfo = chrome.webNavigation.GetAllFrameResultDetails;

export async function allFrames(tabId: number): Promise<FrameInfo[]> {
  return (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
}

/** The frame, and then those that hold it, without the top one. */
export function lineage(frameId: number, all: FrameInfo[]): FrameInfo[] {
  const info = all.find((one) => one.frameId === frameId);
  return info?.frameId ? [info, ...lineage(info.parentFrameId, all)] : [];
}

/** A site is a domain with its subdomains, an origin, or the address of a file. */
export function isOnSite(url: string, sites: string[]): boolean {
  const address = URL.parse(url.replace(/^blob:/, ""));
  if (!address) return false;
  const host = `.${address.hostname.replace(/\.+$/, "")}`;
  const spellings = [address.origin, address.href.split(/[?#]/)[0]];
  return sites.some((site) => spellings.includes(site) || host.endsWith(`.${site}`));
}

/** No browser call names an element's frame, so they are paired by their place in `window.frames`, or by address. */
export async function childrenOf(
  tab: TabSession,
  { blocked }: Checked,
  parent: Frame,
  elements: { index: number; url: string }[],
): Promise<(Frame | undefined)[]> {
  if (!elements.length) return [];
  const isChild = ({ parentFrameId, url, errorOccurred }: FrameInfo) =>
    parentFrameId === parent.id && !errorOccurred && !isBlocked(url, blocked);
  const children = await Promise.all(
    (await allFrames(tab.id)).filter(isChild).map(async ({ frameId }) => {
      const frame = new Frame(tab, frameId);
      const about = await Promise.race([frame.call("about").catch(() => undefined), sleep(ANSWER_MS)]);
      return about ? [{ frame, ...about }] : [];
    }),
  );
  const free = children.flat();
  return elements.map(({ index, url }) => {
    const fitting = free.filter((child) => child.index === index);
    const child = fitting.find((one) => one.url === url) ?? fitting[0];
    if (child) free.splice(free.indexOf(child), 1);
    return child?.frame;
  });
}

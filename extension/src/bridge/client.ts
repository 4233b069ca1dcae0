/** How the panel and the admin page reach the host: through the background, which holds the native port. */

import { signal } from "@preact/signals";
import type { HostCalls, Notifications } from "../protocol";
import { TabwrightError } from "./errors";
import { Peer, type Tagged } from "./peer";
import { phrase, verbatim } from "./phrases";
import { type HostStatus, PAGE_PORT, type StatusNotice } from "./status";

const RECONNECT_MS = 300;
const notices = new EventTarget();
let background = connect();

/** A new `connected` means a new host, so whatever was open is to be opened again. */
export const hostStatus = signal<HostStatus>({ state: "connecting" });

export function askHost<M extends keyof HostCalls>(
  method: M,
  call: HostCalls[M]["call"],
  abort?: AbortSignal,
): Promise<HostCalls[M]["reply"]> {
  return background.request({ ...call, method }, abort) as Promise<HostCalls[M]["reply"]>;
}

/** Returns the function that stops listening. */
export function onNotification<M extends keyof Notifications>(
  method: M,
  listener: (notification: Notifications[M]) => void,
): () => void {
  const deliver = (event: Event) => listener((event as CustomEvent<Notifications[M]>).detail);
  notices.addEventListener(method, deliver);
  return () => notices.removeEventListener(method, deliver);
}

function notice(notification: Tagged): void {
  if (notification.method === "host.status") hostStatus.value = (notification as StatusNotice).status;
  else notices.dispatchEvent(new CustomEvent(notification.method, { detail: notification }));
}

function connect(): Peer {
  const port = chrome.runtime.connect({ name: PAGE_PORT });
  const peer = new Peer(port, { notice });
  port.onDisconnect.addListener(() => {
    const cause = chrome.runtime.lastError?.message;
    peer.close(new TabwrightError("no_host", cause ? verbatim(cause) : phrase("extension_restarted")));
    hostStatus.value = { state: "connecting" };
    setTimeout(() => {
      background = connect();
    }, RECONNECT_MS);
  });
  return peer;
}

/** The native port: the handshake, reconnecting, and which handler answers which call. */

import { signal } from "@preact/signals";
import { TabwrightError } from "../bridge/errors";
import { Peer, type Tagged } from "../bridge/peer";
import { phrase } from "../bridge/phrases";
import type { HostStatus } from "../bridge/status";
import { type BrowserCalls, HOST_NAME, type HostCalls, type Notifications, PROTOCOL_VERSION } from "../protocol";
import { browserName } from "./browser-name";
import { loadedFingerprint, reloadIfReplaced } from "./upgrade";

type Handler<M extends keyof BrowserCalls> = (
  call: BrowserCalls[M]["call"],
  signal: AbortSignal,
) => Promise<BrowserCalls[M]["reply"]>;

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 4000;

const handlers = new Map<string, (call: never, signal: AbortSignal) => Promise<unknown>>();
const listeners = new Set<(notification: Tagged) => void>();
let connection: Promise<Peer> | undefined;
let retryMs = FIRST_RETRY_MS;

export const hostStatus = signal<HostStatus>({ state: "connecting" });

/** Called at the top level of a module in `handlers/`, all of which the bundle includes. */
export function answer<M extends keyof BrowserCalls>(method: M, handler: Handler<M>): void {
  handlers.set(method, handler);
}

export function onAnyNotification(listener: (notification: Tagged) => void): void {
  listeners.add(listener);
}

export function onNotification<M extends keyof Notifications>(
  method: M,
  listener: (notification: Notifications[M]) => void,
): void {
  listeners.add((notification) => notification.method === method && listener(notification as never));
}

export function askHost<M extends keyof HostCalls>(
  method: M,
  call: HostCalls[M]["call"],
  abort?: AbortSignal,
): Promise<HostCalls[M]["reply"]> {
  return forward({ ...call, method }, abort) as Promise<HostCalls[M]["reply"]>;
}

export async function forward(call: Tagged, abort?: AbortSignal): Promise<unknown> {
  return (await connected()).request(call, abort);
}

/** Connects now, unless that is done or under way. A failure shows in `hostStatus`. */
export function connect(): void {
  connected().catch(() => undefined);
}

function connected(): Promise<Peer> {
  connection ??= open();
  return connection;
}

async function open(): Promise<Peer> {
  const port = chrome.runtime.connectNative(HOST_NAME);
  const peer = new Peer(port, { answer: dispatch, notice });
  const retry = (status: HostStatus) => {
    peer.close(new TabwrightError("no_host", phrase("host_not_running")));
    connection = undefined;
    if (JSON.stringify(status) !== JSON.stringify(hostStatus.value)) hostStatus.value = status;
    setTimeout(connect, retryMs);
    retryMs = Math.min(retryMs * 2, SLOWEST_RETRY_MS);
  };
  port.onDisconnect.addListener(() => {
    const detail = ((port as { error?: Error }).error ?? chrome.runtime.lastError)?.message ?? "";
    retry({ state: hostStatus.value.state === "connected" ? "lost" : "missing", detail });
  });

  const hello = { protocol: PROTOCOL_VERSION, version: chrome.runtime.getManifest().version, browser: browserName() };
  await loadedFingerprint; // the greeting makes the host replace the files
  const host = (await peer.request({ ...hello, method: "hello" })) as HostCalls["hello"]["reply"];
  if (host.protocol === PROTOCOL_VERSION) {
    retryMs = FIRST_RETRY_MS;
    hostStatus.value = { state: "connected", version: host.version };
  } else {
    port.disconnect();
    void reloadIfReplaced();
    retry({ state: "mismatch", outdated: host.protocol < PROTOCOL_VERSION ? "host" : "extension" });
  }
  return peer;
}

function notice(notification: Tagged): void {
  for (const listener of listeners) listener(notification);
}

async function dispatch(call: Tagged, abort: AbortSignal): Promise<unknown> {
  const handler = handlers.get(call.method);
  if (!handler) throw new TabwrightError("unknown_method", phrase("extension_lacks_method", { method: call.method }));
  return handler(call as never, abort);
}

/** The name of the port between one of our pages and the background. */
export const PAGE_PORT = "tabwright-page";

export type HostStatus =
  | { state: "connecting" }
  | { state: "connected"; version: string }
  /** Not registered with this browser, or it ended. `detail` is the browser's own reason. */
  | { state: "missing" | "lost"; detail: string }
  | { state: "mismatch"; outdated: "host" | "extension" };

export interface StatusNotice {
  method: "host.status";
  status: HostStatus;
}

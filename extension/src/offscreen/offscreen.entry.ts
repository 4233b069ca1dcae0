import { isOwnPage } from "../background/senders";
import { TabwrightError } from "../bridge/errors";
import { Peer } from "../bridge/peer";
import { phrase } from "../bridge/phrases";
import { type Jobs, OFFSCREEN_PORT, startJobs } from "./jobs";

const jobs = startJobs();

chrome.runtime.onConnect.addListener((port) => {
  if (port.name !== OFFSCREEN_PORT || !isOwnPage(port.sender)) return;
  const background = new Peer(port, {
    answer: (call, signal) => jobs[call.method as keyof Jobs](call as never, signal),
  });
  port.onDisconnect.addListener(() => background.close(new TabwrightError("aborted", phrase("extension_restarted"))));
});

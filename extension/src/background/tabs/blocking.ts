/** `block_sites` in the browser. An entry is a host with its subdomains, perhaps with a port, or `*`. */

// `*` means public sites. The host knows every local range; a rarer one is taken for public here, and so blocked.
const LOCAL_NAME = /^[^.[]+$|\.(localhost|local|internal|lan|home\.arpa)$/;
const LOCAL_ADDRESS = /^(?=[\d.]+$)(127|10|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))\.|^\[(::1\]|(f[cd]\w\w|fe80):)/;

export function isBlocked(url: string, blocked: string[]): boolean {
  const address = URL.parse(url.replace(/^blob:/, ""));
  if (!address?.hostname) return false;
  const [name, port] = [
    address.hostname.replace(/\.+$/, ""),
    address.port || (address.protocol === "https:" ? 443 : 80),
  ];
  if (blocked.includes("*") && !LOCAL_NAME.test(name) && !LOCAL_ADDRESS.test(name)) return true;
  return blocked.some((entry) => [`.${name}`, `.${name}:${port}`].some((one) => one.endsWith(`.${entry}`)));
}

let changing: Promise<unknown> = Promise.resolve();

/** Keeps a tab from loading anything of these hosts, by a redirect or a frame too. An empty list lifts that. */
export function blockInTab(tabId: number, blocked: string[]): Promise<unknown> {
  const rules = chrome.declarativeNetRequest;
  const change = async () => {
    const present = await rules.getSessionRules();
    const removeRuleIds = present.filter(({ condition }) => condition.tabIds?.includes(tabId)).map(({ id }) => id);
    const firstId = Math.max(0, ...present.map(({ id }) => id)) + 1;
    const hosts = blocked.filter((entry) => entry !== "*" && !entry.includes("]") && !entry.includes(":"));
    const ports = blocked.filter((entry) => /:\d+$/.test(entry)).map((entry) => ({ urlFilter: `||${entry}^` }));
    const named = hosts.length ? [{ requestDomains: hosts.flatMap((host) => [host, `${host}.`]) }] : [];
    const addRules = [...named, ...ports].map((where, index) => ({
      id: firstId + index,
      action: { type: "block" as const },
      condition: { ...where, tabIds: [tabId], excludedResourceTypes: ["csp_report" as const] },
    }));
    await rules.updateSessionRules({ removeRuleIds, addRules });
  };
  changing = changing.then(change, change);
  return changing;
}

/** `block_sites` in the browser. An entry is a host with its subdomains, perhaps with a port, or `*`. */

// These go to the browser's own rules too, which take short expressions without lookarounds.
const THIS_MACHINE = String.raw`([^/:@]+\.)?localhost|127(\.\d+)+|0\.0\.0\.0|\[::1?\]`;
// `*` means public sites. The host knows every local range; a rarer one is taken for public here, and so blocked.
const LOCAL = [
  THIS_MACHINE,
  String.raw`[^./:@\[]+|[^/:@]+\.(local|internal|lan|home\.arpa)`,
  String.raw`(10|192\.168|169\.254|172\.(1[6-9]|2\d|3[01]))(\.\d+)+`,
  String.raw`100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])(\.\d+)+`,
  String.raw`\[(f[cd]\w\w|fe80):[\w:]*\]`,
];
// Chromium refuses an expression for a name of about 100 characters, so a long name is known by its end.
const MAX_MATCHED_CHARS = 64;
const IS_THIS_MACHINE = new RegExp(`^(${THIS_MACHINE})$`);
const IS_LOCAL = new RegExp(`^(${LOCAL.join("|")})$`);

type Where = Partial<chrome.declarativeNetRequest.RuleCondition>;

export function isBlocked(url: string, blocked: string[]): boolean {
  const address = URL.parse(url.replace(/^blob:/, ""));
  if (!address?.hostname) return false;
  const name = address.hostname.replace(/\.+$/, "");
  const port = address.port || (address.protocol === "https:" ? "443" : "80");
  if (blocked.includes("*") && !IS_LOCAL.test(name)) return true;
  const isThisMachine = IS_THIS_MACHINE.test(name);
  return blocked.map(hostAndPort).some((entry) => {
    const isSame = `.${name}`.endsWith(`.${entry.host}`) || (isThisMachine && IS_THIS_MACHINE.test(entry.host));
    return isSame && (entry.port ?? port) === port;
  });
}

let changing: Promise<unknown> = Promise.resolve();

/** Keeps a tab from loading anything of these hosts, by a redirect or a frame too. An empty list lifts that. */
export function blockInTab(tabId: number, blocked: string[]): Promise<unknown> {
  const rules = chrome.declarativeNetRequest;
  const change = async () => {
    const present = await rules.getSessionRules();
    const removeRuleIds = present.filter(({ condition }) => condition.tabIds?.includes(tabId)).map(({ id }) => id);
    let id = Math.max(0, ...present.map(({ id }) => id));
    const rule = (type: "block" | "allow", priority: number, where: Where) => ({
      id: ++id,
      priority,
      action: { type },
      condition: { ...where, tabIds: [tabId], excludedResourceTypes: ["csp_report" as const] },
    });
    const addRules = named(blocked.filter((entry) => entry !== "*")).map((where) => rule("block", 3, where));
    if (blocked.includes("*")) {
      addRules.push(...LOCAL.map((hosts) => rule("allow", 2, matching(hosts))));
      addRules.push(rule("block", 1, { regexFilter: "^(http|ws)s?:" }));
    }
    await rules.updateSessionRules({ removeRuleIds, addRules });
  };
  changing = changing.then(change, change);
  return changing;
}

/** Plain names share one rule, since a browser allows few expressions. */
function named(blocked: string[]): Where[] {
  const isPlain = (entry: string) => !entry.includes(":") && !IS_THIS_MACHINE.test(entry);
  const requestDomains = blocked.filter(isPlain).flatMap((host) => [host, `${host}.`]);
  const others = blocked.filter((entry) => !isPlain(entry)).map(hostAndPort);
  return [
    ...(requestDomains.length ? [{ requestDomains }] : []),
    ...others.map(({ host, port }) => matching(spellings(host), port)),
  ];
}

function spellings(host: string): string {
  if (IS_THIS_MACHINE.test(host)) return THIS_MACHINE;
  const start = host.length > MAX_MATCHED_CHARS ? "[^/:@]+" : String.raw`([^/:@]+\.)?`;
  return start + host.slice(-MAX_MATCHED_CHARS).replace(/[.[\]]/g, "\\$&");
}

function matching(hosts: string, port?: string): Where {
  // A URL leaves its scheme's own port out.
  const ports = port ? `(:${port})${port === "80" || port === "443" ? "?" : ""}` : String.raw`(:\d+)?`;
  return { regexFilter: String.raw`^\w+://([^/]*@)?(${hosts})\.?${ports}/`, isUrlFilterCaseSensitive: true };
}

function hostAndPort(entry: string): { host: string; port?: string } {
  const [, host = entry, port] = entry.match(/^(.*):(\d+)$/) ?? [];
  return { host, port };
}

const BRANDS = { "Microsoft Edge": "edge", Brave: "brave", "Google Chrome": "chrome" };

/** As `--browser` spells it. */
export function browserName(): string {
  if (BROWSER === "firefox") return "firefox";
  const brands = (navigator as { userAgentData?: { brands: { brand: string }[] } }).userAgentData?.brands ?? [];
  return Object.entries(BRANDS).find(([name]) => brands.some(({ brand }) => brand === name))?.[1] ?? "chromium";
}

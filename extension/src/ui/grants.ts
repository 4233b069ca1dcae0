/** A stored grant, in words. */
import type { Grant } from "../protocol";
import { hasText, t } from "./i18n";

/** A private source is a site, the workspace, or the remembered details. */
export const sourceInWords = (source: string) => (source === "remembered details" ? t("sourceDetails") : source);

export function grantInWords({ kind, subject, source = "" }: Grant): string {
  const key = hasText(`consequence_${kind}`) ? `consequence_${kind}` : `concern_${kind}`;
  const grant = t(key, { subject, sources: sourceInWords(source) });
  return source && kind !== "send" ? t("grantForControl", { grant, control: source }) : grant;
}

/** What the user is asked to allow, or has allowed, in words. */
import type { Grant } from "../protocol";
import { hasText, t } from "./i18n";

/** A private source is a site, the workspace, or the remembered details. */
export const sourceInWords = (source: string) => (source === "remembered details" ? t("sourceDetails") : source);

// Part of a grant's stored subject, so that one for a container never covers the bare machine.
const ISOLATED = " (isolated)";

export function concernInWords(kind: string, subject: string, sources: string): string {
  if (kind === "command" && subject.endsWith(ISOLATED))
    return t("concern_isolated_command", { subject: subject.slice(0, -ISOLATED.length) });
  return t(`concern_${kind}`, { subject, sources });
}

export function grantInWords({ kind, subject, source = "" }: Grant): string {
  const grant = hasText(`consequence_${kind}`)
    ? t(`consequence_${kind}`, { subject })
    : concernInWords(kind, subject, sourceInWords(source));
  return source && kind !== "send" ? t("grantForControl", { grant, control: source }) : grant;
}

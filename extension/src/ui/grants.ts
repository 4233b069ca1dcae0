/** A stored grant, in words. */
import type { Grant } from "../protocol";
import { hasText, t } from "./i18n";

export function grantInWords({ kind, subject, source = "" }: Grant): string {
  const key = hasText(`consequence_${kind}`) ? `consequence_${kind}` : `concern_${kind}`;
  const grant = t(key, { subject, sources: source });
  return source && kind !== "send" ? t("grantForControl", { grant, control: source }) : grant;
}

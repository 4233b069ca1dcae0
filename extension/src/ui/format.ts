import { t } from "./i18n";

const BYTE_UNITS = ["byte", "kilobyte", "megabyte", "gigabyte", "terabyte"];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), BYTE_UNITS.length - 1);
  return (bytes / 1000 ** power).toLocaleString(t("languageTag"), {
    style: "unit",
    unit: BYTE_UNITS[power],
    unitDisplay: power ? "short" : "long",
    maximumFractionDigits: 1,
  });
}

export function formatCount(count: number): string {
  return count.toLocaleString(t("languageTag"), { notation: "compact", maximumFractionDigits: 1 });
}

/** The time of day for today, and the date otherwise. */
export function formatTime(seconds: number): string {
  const date = new Date(seconds * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(t("languageTag"), isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}

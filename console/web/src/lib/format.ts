export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const parts = (large: number, unit: string, small: number, less: string) =>
    `${Math.floor(whole / large)}${unit} ${Math.floor((whole % large) / small)}${less}`;
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return parts(60, "m", 1, "s");
  return whole < 86400 ? parts(3600, "h", 60, "m") : parts(86400, "d", 3600, "h");
}

/** "PENDING_RERUN" and "PendingRerun" become "Pending rerun". */
export function words(state: string): string {
  const text = state
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replaceAll("_", " ")
    .toLowerCase();
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export type Tone = "bad" | "waiting" | "active" | "good" | "quiet";

export function toneOf(state: string): Tone {
  if (/fail|unknown/i.test(state)) return "bad";
  if (/^(running|scheduled|ready)$/i.test(state)) return "active";
  if (/^(completed|succeed)/i.test(state)) return "good";
  return /suspend|idle|stopped|delet/i.test(state) ? "quiet" : "waiting";
}

export const pathOf = (kind: string, namespace: string, name: string) =>
  `/ns/${encodeURIComponent(namespace)}/${kind}/${encodeURIComponent(name)}`;

export const count = (value: number) => value.toLocaleString("en");

/** Three digits, or more for a whole number. */
export const amount = (value: number) =>
  value.toLocaleString(
    "en",
    value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

export const money = (value: number, currency = "USD") =>
  `${value > 0 && value < 0.1 ? amount(value) : value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 })} ${currency}`;

export const percent = (part: number, whole: number) =>
  whole > 0 ? `${Math.round((part / whole) * 100)}%` : "–";

export function bytes(value: number): string {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return `${amount(value / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power]}`;
}

/** Such as "Thu 31 Jan 2030, 00:30", in the viewer's zone, or in another one and with its name. */
export function date(at: string, zone?: string): string {
  const time = new Date(at);
  if (isNaN(time.getTime())) return at;
  try {
    const day = time.toLocaleDateString("en-GB", {
      weekday: "short",
      day: "numeric",
      month: "short",
      year: "numeric",
      timeZone: zone,
    });
    const clock = time.toLocaleTimeString("en-GB", { timeStyle: "short", timeZone: zone });
    return `${day.replace(",", "")}, ${clock}${zone ? ` ${zone}` : ""}`;
  } catch {
    return date(at, "UTC"); // The browser does not know that zone.
  }
}

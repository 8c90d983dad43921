const DAY = { day: "numeric", month: "short", year: "numeric" } as const;
const TIME = { hour: "2-digit", minute: "2-digit", timeZoneName: "short" } as const;

/** Without a zone that it knows, it gives UTC. */
type Formatter = (atMs: number, timeZone?: string) => string;

/** As "Sat, 2 Jan 2027, 17:47 CET". */
export const localTime: Formatter = formatter({ weekday: "short", ...DAY, ...TIME });

/** As "2 Jan 2027". */
export const localDay: Formatter = formatter(DAY);

/** As "17:47". */
export const localClock: Formatter = formatter({ timeStyle: "short" });

function formatter(options: Intl.DateTimeFormatOptions): Formatter {
  // Making a format takes a hundred times as long as using one. There are only a few hundred zones.
  const formats = new Map<string, Intl.DateTimeFormat>();
  // A list of 50,000 people asks for the same moment in the same few zones.
  const latest = new Map<string, { atMs: number; text: string }>();
  return function inZone(atMs, timeZone = "UTC"): string {
    const known = latest.get(timeZone);
    if (known?.atMs === atMs) return known.text;
    let format = formats.get(timeZone);
    try {
      format ??= new Intl.DateTimeFormat("en-GB", { ...options, timeZone });
    } catch {
      return inZone(atMs);
    }
    formats.set(timeZone, format);
    const text = format.format(atMs);
    latest.set(timeZone, { atMs, text });
    return text;
  };
}

const sizeUnits = ['KiB', 'MiB', 'GiB', 'TiB'];

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

export function formatSize(bytes: number): string {
  let text = plural(bytes, 'byte');
  let value = bytes;
  for (const unit of sizeUnits) {
    if (value < 1024) break;
    value /= 1024;
    text = `${Number(value.toFixed(value < 10 ? 1 : 0))} ${unit}`;
  }
  return text;
}

const relative = new Intl.RelativeTimeFormat('en');
const spans = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

/** Says how long ago a moment was, or gives its date if that was more than 30 days ago. */
export function formatAge(then: Date, now: Date): string {
  const age = now.getTime() - then.getTime();
  if (age > 30 * spans[0][1]) return `on ${then.toLocaleDateString('en', { dateStyle: 'medium' })}`;
  const span = spans.find(([, length]) => age >= length);
  return span ? relative.format(-Math.floor(age / span[1]), span[0]) : 'just now';
}

export function shortId(commit: string): string {
  return commit.slice(0, 7);
}

const list = new Intl.ListFormat('en-GB');

/** Names the first few, and counts the rest: "a, b, c and 4 more". */
export function nameSome(names: string[], most = 3): string {
  const rest = names.length - most;
  return list.format(rest > 1 ? [...names.slice(0, most), `${rest.toLocaleString('en')} more`] : names);
}

export type Query = Record<string, string | number | boolean | undefined>;

export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${encodeURIComponent(value)}`],
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

/** Resolves an address against the place that Cairn is served from, which may be a sub-path. */
export function absolute(address: string): string {
  return new URL(address, document.baseURI).href;
}

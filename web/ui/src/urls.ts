/** A list repeats its parameter. */
export type Query = Record<string, string | string[] | number | boolean | undefined>;

export function withQuery(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([key, value]) =>
    [value ?? []].flat().map((one) => `${key}=${encodeURIComponent(one)}`),
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

/** Resolves an address against the place that Cairn is served from, which may be a sub-path. */
export function absolute(address: string): string {
  return new URL(address, document.baseURI).href;
}

import { Store } from './store';

const names = new Set<string>();

/** A store that this browser keeps, and its tabs share unless `area` is the session's. Where storage is off, it lasts as long as the page. */
export function stored<T>(name: string, initial: T, area = () => localStorage): Store<T> {
  if (names.has(name)) throw new Error(`Two stores are named ${name}, and would overwrite each other.`);
  names.add(name);
  const key = `cairn:${new URL(document.baseURI).pathname}:${name}`;
  const read = (): T => {
    try {
      return (JSON.parse(area().getItem(key) ?? 'null') as T | null) ?? initial;
    } catch {
      return initial;
    }
  };
  const store = new Store(read());
  /** What another tab wrote is not written back, as that tab may have written again since. */
  let received: T | undefined;
  store.subscribe(() => {
    if (store.value === received) return;
    received = undefined;
    try {
      area().setItem(key, JSON.stringify(store.value));
    } catch {
      // The value is a convenience, and stays in memory.
    }
  });
  addEventListener('storage', (event) => {
    if (event.key === key) store.set((received = read()));
  });
  return store;
}

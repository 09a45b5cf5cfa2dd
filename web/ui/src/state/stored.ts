import { Store } from './store';

/** A store that this browser keeps, and its tabs share unless `area` is the session's. Where storage is off, it lasts as long as the page. */
export function stored<T>(name: string, initial: T, area = () => localStorage): Store<T> {
  const key = `cairn:${new URL(document.baseURI).pathname}:${name}`;
  const read = (): T => {
    try {
      return (JSON.parse(area().getItem(key) ?? 'null') as T | null) ?? initial;
    } catch {
      return initial;
    }
  };
  const store = new Store(read());
  store.subscribe(() => {
    try {
      area().setItem(key, JSON.stringify(store.value));
    } catch {
      // The value is a convenience, and stays in memory.
    }
  });
  addEventListener('storage', (event) => {
    if (event.key === key) store.set(read());
  });
  return store;
}

import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside the component tree and tells its subscribers when it is replaced. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(private current: T) {}

  get value(): T {
    return this.current;
  }

  set(value: T): void {
    this.current = value;
    for (const listener of this.listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    const update = () => setSeen(() => store.value);
    update();
    return store.subscribe(update);
  }, [store]);
  return store.value;
}

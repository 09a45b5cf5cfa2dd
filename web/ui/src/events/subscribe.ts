import { useLayoutEffect, useRef } from 'preact/hooks';
import { apiUrl } from '../api/http';
import { fullName, type RepoName } from '../api/repos';
import { Hub } from './hub';
import type { Delivery, Signal } from './types';

const subscribers = new Set<{ repo: string; listener: (signal: Delivery['signal']) => void }>();
let watched: string[] = [];
let watch: ((repos: string[]) => void) | undefined;

function receive({ repo, signal }: Delivery): void {
  for (const subscriber of [...subscribers]) {
    if (subscriber.repo === repo) subscriber.listener(signal);
  }
}

function ownConnection() {
  const hub = new Hub(apiUrl('events'));
  return (repos: string[]) => hub.watch(receive, repos);
}

function sharedConnection() {
  const worker = new SharedWorker(new URL('./worker.ts', import.meta.url));
  worker.port.onmessage = ({ data }: MessageEvent<Delivery>) => receive(data);
  worker.onerror = () => {
    watch = ownConnection();
    watch(watched);
  };
  return (repos: string[]) => worker.port.postMessage(repos);
}

function connect() {
  addEventListener('pagehide', () => watch?.([]));
  addEventListener('pageshow', (event) => {
    if (event.persisted) watch?.(watched);
  });
  try {
    return sharedConnection();
  } catch {
    return ownConnection();
  }
}

function announce(): void {
  const repos = [...new Set([...subscribers].map(({ repo }) => repo))].sort();
  if (repos.join('\n') === watched.join('\n')) return;
  watched = repos;
  (watch ??= connect())(repos);
}

/** Calls `listener` with all that comes from a repository, until the returned function is called. */
export function subscribe(repo: string, listener: (signal: Delivery['signal']) => void): () => void {
  const subscriber = { repo, listener };
  subscribers.add(subscriber);
  // Deferred, so that going from one page of a repository to another keeps the connection.
  queueMicrotask(announce);
  return () => {
    subscribers.delete(subscriber);
    queueMicrotask(announce);
  };
}

/** Like `subscribe`, without the news of presence. */
export function subscribeToSignals(repo: string, listener: (signal: Signal) => void): () => void {
  return subscribe(repo, (signal) => {
    if (signal.kind !== 'presence') listener(signal);
  });
}

/** Calls `listener` with each signal from a repository for as long as the component is mounted. */
export function useRepoSignals(name: RepoName, listener: (signal: Signal) => void): void {
  const repo = fullName(name);
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => subscribeToSignals(repo, (signal) => latest.current(signal)), [repo]);
}

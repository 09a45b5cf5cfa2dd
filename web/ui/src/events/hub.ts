import type { EventSourceMessage } from 'eventsource-parser';
import { openStream } from './stream';
import type { Delivery, Presence, RepoEvent } from './types';

export type Tab = (delivery: Delivery) => void;

/** The most repositories that the server watches on one connection. */
const maxRepos = 100;

/** A connection does not tell of a repository that comes back, as a resumed tenant's does. A new one finds it. */
const firstLookMs = 2000;
const lastLookMs = 60_000;

type Body = RepoEvent & Omit<Presence, 'kind'> & { tenant: string; repo: string };

function signalOf(kind: string | undefined, body: Body): Delivery['signal'] {
  if (kind === 'ready' || kind === 'gone') return { kind };
  if (kind === 'presence') return { kind, ref: body.ref, path: body.path, users: body.users };
  return { kind: 'event', event: body };
}

/** Serves any number of tabs from one event connection: a browser opens only six to a host. */
export class Hub {
  private readonly tabs = new Map<Tab, string[]>();
  private readonly ready = new Set<string>();
  private url?: string;
  private close?: () => void;
  private look?: ReturnType<typeof setTimeout>;
  private lookMs = firstLookMs;

  constructor(private readonly endpoint: string) {}

  /** Replaces the list of repositories that a tab hears about. */
  watch(tab: Tab, repos: string[]): void {
    this.tabs.delete(tab);
    if (repos.length > 0) this.tabs.set(tab, repos);

    const wanted = [...new Set([...this.tabs.values()].flat())].slice(-maxRepos).sort();
    const url = `${this.endpoint}?${new URLSearchParams(wanted.map((repo) => ['repo', repo]))}`;
    if (url === this.url && repos.every((repo) => this.ready.has(repo))) {
      for (const repo of repos) tab({ repo, signal: { kind: 'ready' } });
      return;
    }

    this.url = url;
    this.lookMs = firstLookMs;
    this.connect(url);
  }

  private connect(url: string): void {
    this.close?.();
    this.ready.clear();
    clearTimeout(this.look);
    this.look = undefined;
    if (this.tabs.size === 0) return;
    this.close = openStream(url, {
      onMessage: (message) => this.deliver(url, message),
      onBreak: () => this.ready.clear(),
    });
  }

  private deliver(url: string, { event: kind, data }: EventSourceMessage): void {
    const body = JSON.parse(data) as Body;
    const repo = `${body.tenant}/${body.repo}`;
    if (kind === 'ready') this.ready.add(repo);
    if (kind === 'gone') {
      this.ready.delete(repo);
      this.look ??= setTimeout(() => {
        this.lookMs = Math.min(2 * this.lookMs, lastLookMs);
        this.connect(url);
      }, this.lookMs);
    }
    const signal = signalOf(kind, body);
    for (const [tab, repos] of this.tabs) {
      if (repos.includes(repo)) tab({ repo, signal });
    }
  }
}

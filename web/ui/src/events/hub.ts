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
  private readonly gone = new Set<string>();
  private wanted: string[] = [];
  private close?: () => void;
  private closeLook?: () => void;
  private nextLook?: ReturnType<typeof setTimeout>;

  constructor(private readonly endpoint: string) {}

  /** Replaces the list of repositories that a tab hears about. */
  watch(tab: Tab, repos: string[]): void {
    this.tabs.delete(tab);
    if (repos.length > 0) this.tabs.set(tab, repos);

    const wanted = [...new Set([...this.tabs.values()].flat())].slice(-maxRepos).sort();
    if (this.urlOf(wanted) === this.urlOf(this.wanted) && repos.every((repo) => this.ready.has(repo))) {
      for (const repo of repos) tab({ repo, signal: { kind: 'ready' } });
      return;
    }
    this.wanted = wanted;
    this.connect();
  }

  private urlOf(repos: string[]): string {
    return `${this.endpoint}?${new URLSearchParams(repos.map((repo) => ['repo', repo]))}`;
  }

  private connect(): void {
    this.close?.();
    this.closeLook?.();
    clearTimeout(this.nextLook);
    this.ready.clear();
    this.gone.clear();
    if (this.wanted.length === 0) return;
    this.close = openStream(this.urlOf(this.wanted), {
      onMessage: (message) => this.deliver(message),
      onBreak: () => this.ready.clear(),
    });
  }

  /** Asks for the repositories that are gone on a connection of their own, which disturbs no other. */
  private lookIn(ms: number): void {
    clearTimeout(this.nextLook);
    this.nextLook = setTimeout(() => {
      let unanswered = this.gone.size;
      this.closeLook?.();
      this.closeLook = openStream(this.urlOf([...this.gone]), {
        onMessage: ({ event }) => {
          if (event === 'ready') this.connect();
          else if (--unanswered === 0) this.closeLook?.();
        },
        onBreak: () => this.closeLook?.(),
      });
      this.lookIn(Math.min(2 * ms, lastLookMs));
    }, ms);
  }

  private deliver({ event: kind, data }: EventSourceMessage): void {
    const body = JSON.parse(data) as Body;
    const repo = `${body.tenant}/${body.repo}`;
    if (kind === 'ready') this.ready.add(repo);
    if (kind === 'gone') {
      this.ready.delete(repo);
      this.gone.add(repo);
      this.lookIn(firstLookMs);
    }
    const signal = signalOf(kind, body);
    for (const [tab, repos] of this.tabs) {
      if (repos.includes(repo)) tab({ repo, signal });
    }
  }
}

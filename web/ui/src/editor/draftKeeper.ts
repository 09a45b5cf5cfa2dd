import type { Draft } from '../api/drafts';
import type { ApiError } from '../api/error';
import { Chore } from './chore';
import { hedged } from './hedged';
import type { Remote } from './remote';

/** From a keystroke to the request that carries it, however the typing goes on. */
export const draftDelayMs = 600;
/** How long a request may take before another is sent beside it. Two more fit into the promised 2 s. */
const patienceMs = (size: number) => 500 + size / 200;
/** By then, a slow node has stored a draft whose request was given up. */
const stragglerMs = 10_000;

export interface DraftState {
  /** The server has all that was typed. */
  kept: boolean;
  draftError?: ApiError;
}

export type Unsaved = Pick<Draft, 'path' | 'base'> & { bytes: Uint8Array<ArrayBuffer> };

/** Keeps one session's draft on the server equal to its unsaved text, and deletes it when there is none. */
export class DraftKeeper {
  private readonly chore: Chore;
  private revision = 0;
  private settled = 0;
  /** A draft may be on the server: a request that got no answer may still have stored it. */
  private written = false;
  /** A request was given up, and may yet store a draft. */
  private straggling = false;
  private lastSize = 0;
  private readonly superseded: Draft[] = [];
  /** How many of those are deleted. */
  private retired = 0;

  constructor(
    private readonly remote: Remote,
    private readonly id: string,
    private readonly unsaved: () => Unsaved | undefined,
    private readonly report: (state: Partial<DraftState>) => void,
  ) {
    this.chore = new Chore(
      () =>
        hedged(
          (signal) => this.step(signal),
          () => patienceMs(this.lastSize),
        ),
      (draftError) => report({ draftError }),
    );
  }

  changed(): void {
    this.revision++;
    this.report({ kept: false });
    this.chore.runIn(draftDelayMs);
  }

  /** Has an earlier session's draft deleted, but only once this one's text is on the server. */
  supersede(draft: Draft): void {
    this.superseded.push(draft);
    this.changed();
  }

  /** Picks the drafts that are not this session's concern, and mends its own if that was deleted elsewhere. */
  others(drafts: Draft[]): Draft[] {
    if (this.written && this.settled === this.revision && !drafts.some(({ id }) => id === this.id))
      this.changed();
    const isSuperseded = (draft: Draft) =>
      this.superseded.some(({ id, revision }) => id === draft.id && revision >= draft.revision);
    return drafts.filter((draft) => draft.id !== this.id && !isSuperseded(draft));
  }

  flush(): Promise<void> {
    return this.chore.run();
  }

  /** Sends the text without waiting for other requests, for a page that is going away. */
  abandon(): void {
    this.send(undefined, { lastChance: true }).catch(() => undefined);
  }

  stop(): void {
    this.chore.stop();
  }

  private async step(signal: AbortSignal): Promise<void> {
    const covered = this.superseded.length;
    await this.send(signal);
    for (const draft of this.superseded.slice(this.retired, covered))
      await this.remote.deleteDraft(draft, signal);
    this.retired = Math.max(this.retired, covered);
  }

  private async send(signal?: AbortSignal, { lastChance = false } = {}): Promise<void> {
    const { id, revision } = this;
    if (revision === this.settled) return;
    const unsaved = this.unsaved();
    if (unsaved) {
      this.written = true;
      const { bytes, ...draft } = { id, revision, ...unsaved };
      this.lastSize = bytes.length;
      if (lastChance) this.remote.keepUnsent(draft, bytes);
      await this.remote.writeDraft(draft, bytes, signal).catch((error: unknown) => {
        this.straggling = true;
        if (revision > this.settled) this.remote.keepUnsent(draft, bytes);
        throw error;
      });
    } else if (this.written) {
      this.lastSize = 0;
      await this.remote.deleteDraft({ id, revision }, signal);
      if (this.straggling)
        setTimeout(() => void this.remote.deleteDraft({ id, revision }).catch(() => undefined), stragglerMs);
      this.straggling = false;
      if (revision === this.revision) this.written = false;
    }
    this.settled = Math.max(this.settled, revision);
    this.report({ kept: this.settled === this.revision });
  }
}

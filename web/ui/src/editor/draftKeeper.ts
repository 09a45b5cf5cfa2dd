import type { Draft } from '../api/drafts';
import type { ApiError } from '../api/error';
import { Chore } from './chore';
import type { Remote } from './remote';

/** From a keystroke to the request that carries it, however the typing goes on. */
export const draftDelayMs = 800;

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
      () => this.step(),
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
    this.send({ lastChance: true }).catch(() => undefined);
  }

  stop(): void {
    this.chore.stop();
  }

  private async step(): Promise<void> {
    const covered = this.superseded.length;
    await this.send();
    for (const draft of this.superseded.slice(this.retired, covered)) {
      await this.remote.deleteDraft(draft);
      this.retired++;
    }
  }

  private async send({ lastChance = false } = {}): Promise<void> {
    const { id, revision } = this;
    if (revision === this.settled) return;
    const unsaved = this.unsaved();
    if (unsaved) {
      this.written = true;
      const { bytes, ...draft } = { id, revision, ...unsaved };
      if (lastChance) this.remote.keepUnsent(draft, bytes);
      await this.remote.writeDraft(draft, bytes).catch((error: unknown) => {
        this.remote.keepUnsent(draft, bytes);
        throw error;
      });
    } else if (this.written) {
      await this.remote.deleteDraft({ id, revision });
      if (revision === this.revision) this.written = false;
    }
    this.settled = Math.max(this.settled, revision);
    this.report({ kept: this.settled === this.revision });
  }
}

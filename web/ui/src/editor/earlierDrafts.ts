import type { Draft } from '../api/drafts';
import { ignoreRefusal } from './chore';
import type { DraftKeeper } from './draftKeeper';
import type { Remote } from './remote';
import type { SessionStore } from './state';
import type { WorkingCopy } from './workingCopy';

/** The drafts that the user's other sessions have of a file: one is restored, and the rest are offered. */
export class EarlierDrafts {
  /** The one that the user has chosen to carry on with. */
  wanted?: Draft;
  /** They could not be listed, or the file moved meanwhile. */
  unknown = false;

  constructor(
    private readonly remote: Remote,
    private readonly state: SessionStore,
    private readonly draft: DraftKeeper,
    private readonly copy: WorkingCopy,
  ) {}

  /** Another tab or computer may be changing them. */
  mayChange(): boolean {
    return this.unknown || !!this.state.value.restored || this.state.value.otherDrafts.length > 0;
  }

  /** Opens with the newest draft, and follows that draft for as long as the user has not touched it. */
  async lookAt(listed: Draft[]): Promise<void> {
    const drafts = this.draft.others(listed);
    const { restored, content, review } = this.state.value;
    const outdated =
      restored &&
      !review &&
      !drafts.some(({ id, revision }) => id === restored.id && revision === restored.revision);
    const wanted = drafts.find(({ id }) => id === this.wanted?.id);
    const next = wanted ?? (content === 'loading' || outdated ? drafts[0] : undefined);
    const bytes = next && (await this.remote.readDraft(next).catch(ignoreRefusal));
    this.wanted = undefined;

    if (this.copy.isUntouched()) {
      if (next && bytes) this.copy.restore(next, bytes);
      else if (outdated) this.copy.show(this.copy.latest);
    }
    this.state.update({
      otherDrafts: this.draft.others(drafts).filter(({ id }) => id !== this.state.value.restored?.id),
    });
  }

  /** Makes a restored draft this session's own. */
  adoptRestored(): void {
    const { restored } = this.state.value;
    if (!restored) return;
    this.state.update({ restored: undefined });
    this.retire(restored);
  }

  discard(draft: Draft): void {
    this.retire(draft);
    this.state.update({ otherDrafts: this.state.value.otherDrafts.filter(({ id }) => id !== draft.id) });
  }

  private retire(draft: Draft): void {
    this.draft.supersede(draft);
    // The session that wrote it may have crashed with the lock.
    this.remote.unlock(draft.path, draft.id).catch(() => undefined);
  }
}

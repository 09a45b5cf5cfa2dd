import type { ActivityPage, PastEvent } from '../api/activity';
import { storiesOf } from './stories';

type Fetch = (limit: number, before?: number | string) => Promise<ActivityPage>;

const firstPage = 100;
const laterPages = 1000;
/** One update reads no further than this many pages, however few stories they hold. */
const mostPages = 60;

/** The newest events of a repository, without a gap. It fetches only those that it lacks. */
export class Feed {
  private events: PastEvent[] = [];
  private next: ActivityPage['next'];
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly fetch: Fetch) {}

  /** Catches up with the present, and reads back until it has `count` whole stories. */
  update(count: number, withLocks: boolean) {
    const updated = this.queue.then(async () => {
      await this.catchUp();
      let stories = storiesOf(this.events, withLocks);
      for (let pages = 0; this.next && stories.length <= count && pages < mostPages; pages++) {
        const page = await this.fetch(laterPages, this.next);
        this.events = this.events.concat(page.events);
        this.next = page.next;
        stories = storiesOf(this.events, withLocks);
      }
      return { stories: stories.slice(0, count), hasMore: stories.length > count || !!this.next };
    });
    this.queue = updated.catch(() => undefined);
    return updated;
  }

  private async catchUp(): Promise<void> {
    const newest = this.events[0];
    let { events, next } = await this.fetch(firstPage);
    for (let pages = 0; newest && next && pages < mostPages; pages++) {
      if ((events.at(-1)?.sequence ?? 0) <= newest.sequence) break;
      const page = await this.fetch(laterPages, next);
      events = events.concat(page.events);
      next = page.next;
    }
    // They do not join if the numbering has started again, as it does after a restore.
    const joint = events.findIndex(
      ({ sequence, time }) => sequence === newest?.sequence && time === newest.time,
    );
    this.events = joint < 0 ? events : events.slice(0, joint).concat(this.events);
    if (joint < 0) this.next = next;
  }
}

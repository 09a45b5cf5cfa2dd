import type { PastEvent } from '../api/activity';

/** What one action did: one event, or all the events of one commit. */
export type Story = [PastEvent, ...PastEvent[]];

/** "cairn.content.file.v1.create" is "file" and "create". */
export function topicOf({ topic }: PastEvent): { subject: string; verb: string } {
  const [, , subject = '', , verb = ''] = topic.split('.');
  return { subject, verb };
}

export const isSave = (event: PastEvent) => ['file', 'folder'].includes(topicOf(event).subject);

export function storiesOf(events: PastEvent[], withLocks: boolean): Story[] {
  const stories: Story[] = [];
  for (const event of events) {
    if (!withLocks && topicOf(event).subject === 'lock') continue;
    const story = stories.at(-1);
    if (story && isSave(event) && isSave(story[0]) && story[0].commit === event.commit) story.push(event);
    else stories.push([event]);
  }
  return stories;
}

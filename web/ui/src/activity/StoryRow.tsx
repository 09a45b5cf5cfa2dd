import type { PastEvent } from '../api/activity';
import type { Place } from '../api/files';
import { Icon, type IconName } from '../components/Icon';
import { Time } from '../components/Time';
import { plural } from '../format';
import { requestLink } from '../requests/words';
import { links } from '../routing/routes';
import { isSave, type Story, topicOf } from './stories';

const namedFiles = 5;

const icons: Record<string, IconName | undefined> = {
  file: 'pencil',
  folder: 'dir',
  lock: 'lock',
  branch: 'branch',
  repo: 'repo',
  tag: 'tag',
  comment: 'comment',
  description: 'info',
  request: 'request',
  protection: 'shield',
  release: 'tag',
};

/** The words that come before the thing that an event is about. */
function wordsFor(event: PastEvent): string {
  const { from = '', tag = '', owner = '', actor } = event;
  const { subject, verb } = topicOf(event);
  const words: Record<string, string | undefined> = {
    'file create': 'added',
    'file update': 'changed',
    'file delete': 'deleted',
    'file move': `moved ${from} to`,
    'folder create': 'added the folder',
    'folder delete': 'deleted the folder',
    'folder move': `moved the folder ${from} to`,
    'lock acquire': owner === actor ? 'locked' : `gave ${owner} the lock on`,
    'lock release': owner === actor ? 'unlocked' : `ended ${owner}’s lock on`,
    'lock expire': 'let a lock run out on',
    'lock request': `asked ${owner} for`,
    'lock withdraw': 'closed a request for',
    'branch create': 'created the branch',
    'branch delete': 'deleted the branch',
    'branch default': 'changed the default branch to',
    'branch reset': 'rewrote the branch',
    'repo rename': `renamed ${from} to`,
    'repo delete': 'deleted',
    'repo restore': 'restored',
    'tag add': `put the tag ${tag} on`,
    'tag remove': `took the tag ${tag} off`,
    'comment create': 'commented on',
    'comment update': 'edited a comment on',
    'comment delete': 'deleted a comment on',
    'description update': 'described',
    'request create': 'proposed',
    'request comment': 'commented on',
    'request review': 'reviewed',
    'request merge': 'merged',
    'request close': 'closed',
    'request reopen': 'reopened',
    'request revert': 'reverted',
    'protection set': 'set the protection of',
    'protection remove': 'stopped protecting',
    'release create': 'released',
    'release delete': 'deleted the release',
  };
  return words[`${subject} ${verb}`] ?? 'changed';
}

function Deed({ event, at }: { event: PastEvent; at: Place }) {
  const { subject, verb } = topicOf(event);
  if (event.request) {
    return (
      <span>
        {wordsFor(event)}{' '}
        <a href={requestLink({ ...at, id: event.request })}>change request #{event.request}</a>
      </span>
    );
  }
  if (subject === 'protection' || subject === 'release') {
    return (
      <span class="name">
        {wordsFor(event)}{' '}
        <a href={links.place({ ...at, ref: undefined }, `${subject}s`)}>{event.tag ?? event.ref}</a>
      </span>
    );
  }
  const path = event.path ?? '';
  const name = subject === 'branch' ? event.ref : path || at.repo;
  const gone = verb === 'delete' && isSave(event);
  const hasPage = !(subject === 'branch' && verb === 'delete');
  return (
    <span class="name">
      {wordsFor(event)}{' '}
      {hasPage ? <a href={links.place({ ...at, path }, gone ? 'history' : undefined)}>{name}</a> : name}
    </span>
  );
}

function summaryOf(story: Story): string {
  const verbs: Record<string, string | undefined> = { create: 'added', delete: 'deleted', move: 'moved' };
  const { verb: first } = topicOf(story[0]);
  const verb = story.every((event) => topicOf(event).verb === first) ? verbs[first] : undefined;
  const noun = story.every((event) => topicOf(event).subject === 'file') ? 'file' : 'item';
  return `${verb ?? 'changed'} ${plural(story.length, noun)}`;
}

/** `home` is the default branch, which goes without saying. */
export function StoryRow({ story, place, home }: { story: Story; place: Place; home: string }) {
  const [first] = story;
  const { subject, verb } = topicOf(first);
  const branch = first.ref && ![home, '*'].includes(first.ref) ? first.ref : undefined;
  const at = { ...place, path: '', ref: branch };
  const who = verb === 'expire' ? first.owner : first.actor;

  return (
    <li class="story">
      <Icon name={icons[subject] ?? 'pulse'} />
      <div class="grow">
        <p>
          <strong>{who?.length ? who : 'Somebody'}</strong>{' '}
          {story.length > 1 ? summaryOf(story) : <Deed event={first} at={at} />}
          {branch && !['branch', 'protection'].includes(subject) && <span class="muted"> on {branch}</span>}
        </p>
        {story.length > 1 && (
          <ul class="muted small">
            {story
              .slice(-namedFiles)
              .reverse()
              .map((event) => (
                <li key={event.sequence}>
                  <Deed event={event} at={at} />
                </li>
              ))}
            {story.length > namedFiles && (
              <li>and {(story.length - namedFiles).toLocaleString('en')} more</li>
            )}
          </ul>
        )}
      </div>
      {isSave(first) && (
        <a class="small" href={links.place(at, 'compare', { to: first.commit })}>
          Changes
        </a>
      )}
      <span class="muted small">
        <Time value={first.time} />
      </span>
    </li>
  );
}

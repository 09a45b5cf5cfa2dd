import { useCallback, useMemo, useState } from 'preact/hooks';
import { listActivity } from '../api/activity';
import { Blank } from '../components/Blank';
import { Loaded } from '../components/Loaded';
import { Section } from '../components/Section';
import { useRepoSignals } from '../events/subscribe';
import type { RepoContext } from '../pages/repo/context';
import { useLoad } from '../state/useLoad';
import './activity.css';
import { Feed } from './feed';
import { StoryRow } from './StoryRow';

const perPage = 40;

const dayOf = (time: string) => new Date(time).toLocaleDateString('en', { dateStyle: 'full' });

export function Activity({ repo, place }: RepoContext) {
  const [count, setCount] = useState(perPage);
  const [withLocks, setWithLocks] = useState(false);
  const feed = useMemo(() => new Feed((limit, before) => listActivity(place, limit, before)), [place]);
  const found = useLoad(useCallback(() => feed.update(count, withLocks), [feed, count, withLocks]));
  useRepoSignals(place, found.reload);

  const locksSwitch = (
    <label class="check">
      <input type="checkbox" checked={withLocks} onChange={() => setWithLocks(!withLocks)} /> Show locks
    </label>
  );
  return (
    <Section title="Activity" actions={locksSwitch}>
      <Loaded from={{ ...found, more: found.data?.hasMore ? () => setCount(count + perPage) : undefined }}>
        {({ stories }) =>
          stories.length > 0 ? (
            [...Map.groupBy(stories, ([first]) => dayOf(first.time))].map(([day, ofDay]) => (
              <div key={day} class="activity-day">
                <h3 class="muted small">{day}</h3>
                <ol class="box">
                  {ofDay.map((story) => (
                    <StoryRow
                      key={story[0].sequence}
                      story={story}
                      place={place}
                      home={repo.default_branch}
                    />
                  ))}
                </ol>
              </div>
            ))
          ) : (
            <Blank icon="pulse" title="Nothing has happened yet">
              <p>Saves, comments and tags show here as they are made.</p>
            </Blank>
          )
        }
      </Loaded>
    </Section>
  );
}

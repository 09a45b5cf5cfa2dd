import { useCallback } from 'preact/hooks';
import type { Place } from '../../api/files';
import { listFormerTips } from '../../api/repos';
import { tell } from '../../components/Dialog';
import { Loaded } from '../../components/Loaded';
import { Row } from '../../components/Row';
import { Time } from '../../components/Time';
import { shortId } from '../../format';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';

export const showFormerTips = (place: Place) => tell('Recover a branch', <FormerTips place={place} />);

function FormerTips({ place }: { place: Place }) {
  const tips = useLoad(useCallback(() => listFormerTips(place), [place]));
  return (
    <Loaded from={tips}>
      {(list) => (
        <>
          <p>
            {list.length > 0
              ? 'These were deleted or rewritten. Open one, and choose New branch to bring it back.'
              : 'No branch has been deleted or rewritten.'}
          </p>
          <ul class="box">
            {list.map(({ ref, commit, user, time }) => (
              <Row
                key={`${ref} ${time}`}
                icon={ref.startsWith('refs/tags/') ? 'tag' : 'branch'}
                title={
                  <a href={links.place({ ...place, path: '', ref: commit })}>
                    {ref.replace(/^refs\/\w+\//, '')}
                  </a>
                }
                detail={
                  <>
                    At {shortId(commit)} until {user} changed it <Time value={time} />
                  </>
                }
              />
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}

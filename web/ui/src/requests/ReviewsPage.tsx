import { listOwnRequests } from '../api/requests';
import { Blank } from '../components/Blank';
import { Loaded } from '../components/Loaded';
import { Page, Section } from '../components/Section';
import { useLoad } from '../state/useLoad';
import { useRefresh } from '../state/useRefresh';
import { RequestList } from './RequestList';

/** The open change requests that concern the user, in every repository. */
export function ReviewsPage() {
  const requests = useLoad(listOwnRequests);
  useRefresh(requests.reload);
  return (
    <Page title="Reviews">
      <Loaded from={requests}>
        {({ waiting, mine }) => (
          <>
            <Section title="Waiting for you">
              <RequestList requests={waiting} withRepo />
              {waiting.length === 0 && (
                <Blank icon="check" title="Nothing is waiting for you">
                  <p>A change request shows here when you are asked to review it, or to change your own.</p>
                </Blank>
              )}
            </Section>
            {mine.length > 0 && (
              <Section title="Yours, waiting for others">
                <RequestList requests={mine} withRepo />
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

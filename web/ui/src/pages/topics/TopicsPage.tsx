import { useCallback } from 'preact/hooks';
import type { User } from '../../api/accounts';
import { listTenants } from '../../api/tenants';
import { asyncApiUrl, listTopics, tailUrl } from '../../api/topics';
import { Blank } from '../../components/Blank';
import { Loaded } from '../../components/Loaded';
import { correctAddress } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useTitle } from '../../state/useTitle';
import { withQuery } from '../../urls';
import { Hierarchy } from './Hierarchy';
import { Tail } from './Tail';
import { TopicDetails } from './TopicDetails';
import './topics.css';

const everyTopic = 'cairn.>';

interface Props {
  user: User;
  tenant?: string;
  pattern?: string;
}

export function TopicsPage({ user, tenant, pattern = everyTopic }: Props) {
  const tenants = useLoad(
    useCallback(
      async () => (await listTenants(user.name)).filter(({ role }) => role !== 'guest'),
      [user.name],
    ),
  );
  useTitle('Topics');
  return (
    <div class="page wide">
      <h1>Topics</h1>
      <Loaded from={tenants}>
        {(all) =>
          all.length === 0 && !user.operator ? (
            <Blank icon="pulse" title="You are not a member of any tenant">
              <p>Ask an admin to add you, and its events will show here.</p>
            </Blank>
          ) : (
            <Explorer
              tenants={all.map(({ name }) => name)}
              tenant={tenant ?? (user.operator ? undefined : all[0]?.name)}
              pattern={pattern}
              operator={user.operator}
            />
          )
        }
      </Loaded>
    </div>
  );
}

interface ExplorerProps {
  tenants: string[];
  /** None stands for the whole cluster. */
  tenant?: string;
  pattern: string;
  operator: boolean;
}

function Explorer({ tenants, tenant, pattern, operator }: ExplorerProps) {
  const topics = useLoad(useCallback(() => listTopics(tenant), [tenant]));
  const show = (tenant: string | undefined, topic: string) =>
    correctAddress(withQuery(links.topics, { tenant, topic }));
  const url = tailUrl(tenant, pattern);
  return (
    <>
      <form
        class="bar topic-choice"
        onSubmit={(event) => {
          event.preventDefault();
          const typed = event.currentTarget.querySelector('input')?.value.trim() ?? '';
          show(tenant, typed === '' ? everyTopic : typed);
        }}
      >
        <select
          aria-label="Tenant"
          value={tenant ?? ''}
          onChange={({ currentTarget: { value } }) => show(value === '' ? undefined : value, pattern)}
        >
          {operator && <option value="">The whole cluster</option>}
          {tenants.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <input
          key={pattern}
          aria-label="Topic or pattern"
          aria-describedby="topic-wildcards"
          autocapitalize="off"
          spellcheck={false}
          defaultValue={pattern}
        />
        <button>Follow</button>
      </form>
      <p class="muted small">
        <span id="topic-wildcards">
          In a pattern, <code>*</code> stands for one part of a name, and a final <code>&gt;</code> for the
          rest.
        </span>{' '}
        <a href={asyncApiUrl(tenant)} download="asyncapi.json">
          Download the AsyncAPI document
        </a>
      </p>
      <Loaded from={topics}>
        {(all) => (
          <div class="topic-explorer">
            <Hierarchy topics={all} chosen={pattern} onChoose={(topic) => show(tenant, topic)} />
            <div class="stack">
              {all
                .filter(({ name }) => name === pattern)
                .map((topic) => (
                  <TopicDetails key={topic.tenant} topic={topic} />
                ))}
              <Tail key={url} url={url} />
            </div>
          </div>
        )}
      </Loaded>
    </>
  );
}

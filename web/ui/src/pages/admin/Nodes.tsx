import { type ClusterNode, isReadOnly, listNodes, setReadOnly } from '../../api/cluster';
import { type IndexState, listIndexes } from '../../api/search';
import { ask } from '../../components/Dialog';
import { Icon } from '../../components/Icon';
import { Loaded } from '../../components/Loaded';
import { Failure, Notice } from '../../components/Notice';
import { Page, Section } from '../../components/Section';
import { Time } from '../../components/Time';
import { plural } from '../../format';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { Admission } from './Admission';
import './nodes.css';
import { askRebuild, SearchIndex } from './SearchIndex';

const refreshMs = 2000;

function conditionOf({ up, linked, health }: ClusterNode) {
  if (!up)
    return { name: 'Down', tone: 'error', advice: 'Start it again, unless it was stopped on purpose.' };
  if (health && !health.ready)
    return { name: 'Not ready', tone: 'error', advice: health.problem ?? 'Read its log for the cause.' };
  if (!linked) {
    const advice = 'Messages do not reach it, so its pages update late. Check the network between the nodes.';
    return { name: 'Cut off', tone: 'warning', advice };
  }
  return { name: 'Healthy', tone: 'success' };
}

export function Nodes() {
  const nodes = useLoad(listNodes);
  const indexes = useLoad(listIndexes);
  useRefresh(nodes.reload, refreshMs);
  useRefresh(indexes.reload, refreshMs);
  return (
    <Page
      title="Nodes"
      actions={
        <>
          <a class="button" href={links.cells}>
            All cells
          </a>
          {indexes.data && <button onClick={() => askRebuild(indexes.reload)}>Rebuild all indexes</button>}
        </>
      }
    >
      <Loaded from={nodes}>
        {(list) => (
          <>
            <p class="muted" aria-live="polite">
              {list.filter((node) => conditionOf(node).tone === 'success').length} of{' '}
              {plural(list.length, 'node')} healthy. Any node can serve any request.
            </p>
            <ul class="box" aria-label="Nodes">
              {list.map((node) => (
                <NodeCard
                  key={node.name}
                  node={node}
                  index={indexes.data?.find(({ name }) => name === node.name)?.index}
                  onRebuild={indexes.reload}
                />
              ))}
            </ul>
            {!nodes.error && <Failure error={indexes.error} retry={indexes.reload} />}
          </>
        )}
      </Loaded>
      <Maintenance />
      <Admission />
    </Page>
  );
}

interface CardProps {
  node: ClusterNode;
  index?: IndexState;
  onRebuild: () => void;
}

function NodeCard({ node, index, onRebuild }: CardProps) {
  const { name, url, version, up, started, seen, health } = node;
  const condition = conditionOf(node);
  const facts = [
    up
      ? (['Started', <Time key="started" value={started} />] as const)
      : (['Last seen', <Time key="seen" value={seen} />] as const),
    ...(up && health
      ? ([
          [
            'Search lag',
            health.index_lag_ms >= 1000
              ? `${plural(Math.round(health.index_lag_ms / 1000), 'second')} behind`
              : 'Up to date',
          ],
          ['Event lag', `${Math.round(health.event_lag_ms).toLocaleString('en')} ms`],
          ['Live connections', health.streams.toLocaleString('en')],
        ] as const)
      : []),
  ];
  return (
    <li class="node">
      <div class="bar">
        <Icon name="server" />
        <h2>{name}</h2>
        <span class={`badge ${condition.tone}`}>{condition.name}</span>
        <span class="muted small address">{[url, version].filter(Boolean).join(' · ')}</span>
      </div>
      {condition.advice && <p>{condition.advice}</p>}
      <dl>
        {facts.map(([term, value]) => (
          <div key={term}>
            <dt class="muted small">{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {up && index && <SearchIndex node={name} index={index} onRebuild={onRebuild} />}
    </li>
  );
}

function Maintenance() {
  const mode = useLoad(isReadOnly);
  useRefresh(mode.reload, refreshMs);
  const askReadOnly = (wanted: boolean) =>
    ask({
      title: wanted ? 'Make the cluster read-only?' : 'Allow changes again?',
      submit: wanted ? 'Refuse changes' : 'Allow',
      danger: wanted,
      body: (
        <p>{wanted ? 'Nobody can save until an operator allows it again.' : 'Everybody can save again.'}</p>
      ),
      action: () => setReadOnly(wanted).then(mode.reload),
    });

  return (
    <Section title="Maintenance">
      <Loaded from={mode}>
        {(readOnly) =>
          readOnly ? (
            <Notice
              tone="warning"
              actions={<button onClick={() => askReadOnly(false)}>Allow changes</button>}
            >
              The cluster is read-only, and refuses every change.
            </Notice>
          ) : (
            <div class="bar">
              <p class="grow muted">Changes are allowed. Stop them before you work on the shared storage.</p>
              <button onClick={() => askReadOnly(true)}>Make read-only</button>
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}

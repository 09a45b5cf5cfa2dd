import type { Subscription } from '../../api/subscriptions';
import { Menu } from '../../components/Menu';
import { Row } from '../../components/Row';
import { Time } from '../../components/Time';
import { links } from '../../routing/routes';
import { nameIn } from '../../state/user';
import { askDelete, askEdit, askNewSecret, askRewind, askTakeOver, type Scope } from './actions';
import './subscriptions.css';

export const refreshMs = 3000;

const troubles = {
  stopped: ['Stopped', 'error'],
  paused: ['Paused', 'error'],
  retrying: ['Retrying', 'warning'],
} as const;

function Badges({ state, lag, lag_exact }: Subscription) {
  const trouble = state === 'active' ? undefined : troubles[state];
  return (
    <>
      {trouble && <span class={`badge ${trouble[1]}`}>{trouble[0]}</span>}
      {lag > 0 && (
        <span class="badge">{`${lag_exact ? '' : 'Up to '}${lag.toLocaleString('en')} waiting`}</span>
      )}
      {lag === 0 && !trouble && <span class="badge success">Up to date</span>}
    </>
  );
}

interface Props {
  scope: Scope;
  subscription: Subscription;
  /** Whether to offer a webhook's delivery log. */
  withLog?: boolean;
  onDeleted?: () => void;
}

export function SubscriptionRow({ scope, subscription, withLog, onDeleted = scope.reload }: Props) {
  const { name, owner, topics, url, detail, oldest, acknowledged } = subscription;
  const own = owner === nameIn(scope.tenant);
  const log = url && withLog ? links.subscriptions(scope.tenant, name) : undefined;
  return (
    <Row
      icon={url ? 'upload' : 'download'}
      title={name}
      detail={
        <>
          <div>
            <code>{topics.join(' ')}</code>
            {url && ` to ${url}`}
          </div>
          <div>
            Owned by {owner}
            {acknowledged && (
              <>
                {' · '}last took an event <Time value={acknowledged} />
              </>
            )}
            {oldest && (
              <>
                {' · '}oldest waiting event: <Time value={oldest} />
              </>
            )}
          </div>
          {detail && <div class="subscription-trouble">{detail}</div>}
        </>
      }
    >
      <span class="badges">
        <Badges {...subscription} />
        {log && (
          <a class="button" href={log}>
            Deliveries
          </a>
        )}
      </span>
      <Menu label={`Actions for ${name}`}>
        {own && <button onClick={() => askEdit(scope, subscription)}>Edit</button>}
        {own && url && <button onClick={() => askNewSecret(scope, subscription)}>Replace secret</button>}
        {!own && <button onClick={() => askTakeOver(scope, subscription)}>Take over</button>}
        <button onClick={() => askRewind(scope, subscription)}>Rewind</button>
        <button onClick={() => askDelete(scope.tenant, subscription, onDeleted)}>Delete</button>
      </Menu>
    </Row>
  );
}

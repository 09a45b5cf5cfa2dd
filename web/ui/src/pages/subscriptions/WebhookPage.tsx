import { useCallback, useState } from 'preact/hooks';
import { toApiError } from '../../api/error';
import { actOnDelivery, type Delivery, getSubscription, listDeliveries } from '../../api/subscriptions';
import { Blank } from '../../components/Blank';
import { ask } from '../../components/Dialog';
import { Loaded } from '../../components/Loaded';
import { Failure } from '../../components/Notice';
import { Row } from '../../components/Row';
import { Page, Section } from '../../components/Section';
import { Time } from '../../components/Time';
import { plural } from '../../format';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { learnNameIn } from '../../state/user';
import { refreshMs, SubscriptionRow } from './SubscriptionRow';

const looks = {
  delivered: ['Delivered', 'success', 'check'],
  retrying: ['Failing', 'warning', 'alert'],
  skipped: ['Skipped', '', 'x'],
  queued: ['Queued', '', 'history'],
  failed: ['Failed', 'error', 'alert'],
} as const;

interface DeliveryProps {
  delivery: Delivery;
  onRedeliver: () => void;
  onSkip: () => void;
}

function DeliveryRow({ delivery, onRedeliver, onSkip }: DeliveryProps) {
  const { topic, repo, path, state, attempts, status, error, time, next, duration_ms } = delivery;
  const [label, tone, icon] = looks[state];
  const facts = [
    delivery.redelivery && 'redelivery',
    attempts > 1 && plural(attempts, 'attempt'),
    state === 'delivered' && `${status} in ${duration_ms} ms`,
    next && `next attempt at ${new Date(next).toLocaleTimeString()}`,
  ].filter(Boolean);
  return (
    <Row
      icon={icon}
      title={[repo, path].filter(Boolean).join('/') || topic}
      detail={
        <>
          <div title={delivery.message_id}>
            <code>{topic}</code> · <Time value={time} />
            {facts.map((fact) => ` · ${fact}`)}
          </div>
          {error && <div class="subscription-trouble">{error}</div>}
        </>
      }
    >
      <span class="badges">
        <span class={`badge ${tone}`}>{label}</span>
        {state === 'retrying' && <button onClick={onSkip}>Skip</button>}
        {state !== 'queued' && (
          <button onClick={onRedeliver}>{state === 'retrying' ? 'Retry now' : 'Redeliver'}</button>
        )}
      </span>
    </Row>
  );
}

export function WebhookPage({ tenant, name }: { tenant: string; name: string }) {
  const both = useLoad(
    useCallback(
      () => Promise.all([getSubscription(tenant, name), listDeliveries(tenant, name), learnNameIn(tenant)]),
      [tenant, name],
    ),
  );
  const { reload } = both;
  useRefresh(reload, refreshMs);
  const [failure, setFailure] = useState<Error>();
  const list = links.subscriptions(tenant);

  const redeliver = async ({ id }: Delivery) => {
    setFailure(await actOnDelivery(tenant, name, id, 'redeliver').then(() => undefined, toApiError));
    reload();
  };
  const askSkip = ({ id }: Delivery) =>
    ask({
      title: 'Skip this event?',
      submit: 'Skip event',
      danger: true,
      body: <p>The webhook goes on with the next one. You can redeliver this one while it is in the log.</p>,
      action: () => actOnDelivery(tenant, name, id, 'skip').then(reload),
    });

  return (
    <Page
      title={`Webhook ${name}`}
      actions={
        <a class="button" href={list}>
          All subscriptions
        </a>
      }
    >
      <Loaded from={both}>
        {([subscription, deliveries]) => (
          <>
            <ul class="box subscriptions">
              <SubscriptionRow
                scope={{ tenant, reload }}
                subscription={subscription}
                onDeleted={() => navigate(list)}
              />
            </ul>
            <Section title="Deliveries">
              <Failure error={failure} />
              {deliveries.length > 0 ? (
                <ul class="box subscriptions">
                  {deliveries.map((delivery) => (
                    <DeliveryRow
                      key={delivery.id}
                      delivery={delivery}
                      onRedeliver={() => void redeliver(delivery)}
                      onSkip={() => askSkip(delivery)}
                    />
                  ))}
                </ul>
              ) : (
                <Blank icon="pulse" title="Nothing has been sent yet">
                  <p>The next event on its topics will show here.</p>
                </Blank>
              )}
              <p class="muted small">The log keeps the last 100. Rewind to send older events again.</p>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}

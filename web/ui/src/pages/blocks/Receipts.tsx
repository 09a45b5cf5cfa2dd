import { closeReceipt, type Receipt } from '../../api/blocks';
import { ask, tell } from '../../components/Dialog';
import { Notice } from '../../components/Notice';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { Time } from '../../components/Time';
import { toast } from '../../components/Toast';
import { nameSome } from '../../format';
import { describePacks, domainTitle } from './describe';

const closedShown = 5;

export const isBusy = ({ state }: Receipt) => ['collecting', 'purging', 'restoring'].includes(state);
const isOpen = (receipt: Receipt) => isBusy(receipt) || receipt.state === 'quarantined';

function headline({ state, quarantined, restored, deleted }: Receipt): string {
  return {
    collecting: 'Looking for spare packs…',
    purging: `Purging ${describePacks(quarantined)}…`,
    restoring: `Restoring ${describePacks(quarantined)}…`,
    quarantined: `In quarantine: ${describePacks(quarantined)}`,
    purged: `Purged ${describePacks(deleted)}`,
    restored: `Restored ${describePacks(restored)}`,
    empty: 'No pack was spare',
    failed: 'Nothing was collected',
  }[state];
}

/** Says how a step went. */
export function announce(receipt: Receipt): void {
  if (receipt.error) tell(headline(receipt), <Notice tone="error">{receipt.error}</Notice>);
  else toast(headline(receipt));
}

function askClose(receipt: Receipt, step: 'restore' | 'purge', done: () => void): void {
  const purge = step === 'purge';
  const submit = purge ? 'Purge' : 'Restore';
  ask({
    title: `${submit} ${describePacks(receipt.quarantined)}?`,
    submit,
    danger: purge,
    body: (
      <p>
        {purge
          ? 'They are deleted for good. Every repository is read once more first, and a pack that one needs by now is restored instead.'
          : 'They leave quarantine, and stay on disk until a later collection finds them spare again.'}
      </p>
    ),
    async action() {
      announce(await closeReceipt(receipt.id, step));
      done();
    },
  });
}

export function Receipts({ receipts, onChange }: { receipts: Receipt[]; onChange: () => void }) {
  const shown = [...receipts.filter(isOpen), ...receipts.filter((r) => !isOpen(r)).slice(0, closedShown)];
  return (
    <Section title="Collections">
      {shown.length > 0 ? (
        <ul class="box" aria-label="Receipts">
          {shown.map((receipt) => (
            <ReceiptRow key={receipt.id} receipt={receipt} onChange={onChange} />
          ))}
        </ul>
      ) : (
        <p class="muted">There has been no collection yet.</p>
      )}
    </Section>
  );
}

function ReceiptRow({ receipt, onChange }: { receipt: Receipt; onChange: () => void }) {
  const { id, state, actor, time, until, domains, restored, error } = receipt;
  const waiting = state === 'quarantined';
  const early = new Date(until) > new Date();
  return (
    <Row
      icon={error ? 'alert' : 'trash'}
      title={headline(receipt)}
      detail={
        <>
          <p>
            Collected by {actor} <Time value={time} />
            {domains.length > 0 && ` from ${nameSome(domains.map(domainTitle))}`} · receipt {id}
          </p>
          {waiting && early && (
            <p>
              Can be purged from{' '}
              {new Date(until).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}
            </p>
          )}
          {state === 'purged' && restored.packs > 0 && <p>Needed after all: {describePacks(restored)}</p>}
          {error && <p>{error}</p>}
        </>
      }
    >
      {waiting && <button onClick={() => askClose(receipt, 'restore', onChange)}>Restore</button>}
      {waiting && !early && <button onClick={() => askClose(receipt, 'purge', onChange)}>Purge</button>}
    </Row>
  );
}

import { useCallback, useState } from 'preact/hooks';
import { collectBlocks, type Domain, findDomains, listReceipts } from '../../api/blocks';
import { ask } from '../../components/Dialog';
import { Filter } from '../../components/Filter';
import { Choice } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Row } from '../../components/Row';
import { Page, Section } from '../../components/Section';
import { nameSome } from '../../format';
import { useLoad } from '../../state/useLoad';
import { usePages } from '../../state/usePages';
import { useRefresh } from '../../state/useRefresh';
import { describePacks, domainTitle } from './describe';
import { announce, isBusy, Receipts } from './Receipts';
import { ScrubSection } from './Scrub';

const windows = [
  ['30', '30 days'],
  ['7', '7 days'],
  ['1', '1 day'],
  ['0', 'None'],
] as const;

function askCollect(done: () => void, domain?: Domain): void {
  ask({
    title: domain ? `Collect the blocks of ${domainTitle(domain)}?` : 'Collect the blocks of all domains?',
    submit: 'Collect',
    body: (
      <>
        <p>
          The packs that no repository needs go into quarantine. Nothing is deleted until you purge them,
          after the restore window. Uploads go on meanwhile.
        </p>
        <Choice label="Restore window" name="days" options={windows} initial="7" />
      </>
    ),
    async action({ text }) {
      announce(await collectBlocks(Number(text('days')) * 86_400, domain?.name));
      done();
    },
  });
}

export function BlocksPage() {
  const receipts = useLoad(listReceipts);
  useRefresh(receipts.reload, receipts.data?.some(isBusy) ? 1000 : undefined);
  return (
    <Page
      title="Large-file storage"
      actions={
        receipts.data && (
          <button class="primary" onClick={() => askCollect(receipts.reload)}>
            Collect all
          </button>
        )
      }
    >
      <Loaded from={receipts}>
        {(list) => (
          <>
            <p class="muted">
              Large files are kept as blocks, in packs. When a repository or an old version is erased, its
              packs stay on disk until you collect and purge them.
            </p>
            <ScrubSection />
            <Receipts receipts={list} onChange={receipts.reload} />
            <Domains version={list.map(({ id, state }) => id + state).join()} onCollect={receipts.reload} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

/** Counting packs takes a while, so the list is loaded again only when `version` changes. */
function Domains({ version, onCollect }: { version: string; onCollect: () => void }) {
  const [typed, setTyped] = useState('');
  const [first, setFirst] = useState<Domain[]>();
  return (
    <Section title="Sharing domains">
      <Filter label="Find a domain or tenant" among={first} value={typed} onInput={setTyped} />
      <Found key={`${version} ${typed}`} typed={typed.trim()} onCollect={onCollect} onUnfiltered={setFirst} />
    </Section>
  );
}

interface FoundProps {
  typed: string;
  onCollect: () => void;
  onUnfiltered: (domains: Domain[]) => void;
}

function Found({ typed, onCollect, onUnfiltered }: FoundProps) {
  const pages = usePages(
    useCallback(
      async (cursor?: string) => {
        const page = await findDomains(typed, cursor);
        if (!typed && !cursor) onUnfiltered(page.domains);
        return page;
      },
      [typed, onUnfiltered],
    ),
  );
  return (
    <Loaded from={pages}>
      {(all) => (
        <>
          <p class="muted">
            {all[0]?.sharing ? (
              'Tenants whose policies name one domain store equal blocks once. They never share access.'
            ) : (
              <>
                Each tenant’s new blocks are private, whatever its policy says. To let tenants share, start
                the nodes with <code>--allow-block-sharing</code>.
              </>
            )}
          </p>
          {all[0]?.domains.length ? (
            <ul class="box" aria-label="Domains">
              {all
                .flatMap((page) => page.domains)
                .map((domain) => (
                  <DomainRow key={domain.name} domain={domain} onCollect={onCollect} />
                ))}
            </ul>
          ) : (
            <p class="muted">{typed ? 'No domain matches.' : 'No blocks are stored yet.'}</p>
          )}
        </>
      )}
    </Loaded>
  );
}

function DomainRow({ domain, onCollect }: { domain: Domain; onCollect: () => void }) {
  const { shared, members, stored, quarantined, frozen } = domain;
  const use = shared ? `Members: ${nameSome(members)}` : 'Private';
  const facts = [
    members.length > 0 ? use : 'Takes no new blocks',
    describePacks(stored),
    quarantined.packs > 0 && `${describePacks(quarantined)} in quarantine`,
  ];
  const title = domainTitle(domain);
  return (
    <Row icon={shared ? 'people' : 'lock'} title={title} detail={facts.filter(Boolean).join(' · ')}>
      {frozen ? (
        <span class="badge warning">Frozen</span>
      ) : (
        <button aria-label={`Collect ${title}`} onClick={() => askCollect(onCollect, domain)}>
          Collect
        </button>
      )}
    </Row>
  );
}

import { useCallback, useState } from 'preact/hooks';
import { type Cell, forgetCell, listCells, listCellTenants } from '../../api/cells';
import { ask, tell } from '../../components/Dialog';
import { Filter, passes } from '../../components/Filter';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { Notice } from '../../components/Notice';
import { Row } from '../../components/Row';
import { Page } from '../../components/Section';
import { plural } from '../../format';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';

const refreshMs = 5000;
const tenantsShown = 100;

function conditionOf(cell: Cell, alone: boolean): { name: string; tone: string; advice?: string } {
  if (cell.ignored) {
    const advice = `Another cluster has its name. Give the cluster ${cell.id} a --cell of its own.`;
    return { name: 'Ignored', tone: 'error', advice };
  }
  if (cell.unknown) {
    const advice = 'This node has no connection to NATS, so it cannot ask. Requests are still passed on.';
    return { name: 'Unknown', tone: 'warning', advice };
  }
  if (!cell.up) {
    const advice = 'None of its nodes answers over NATS, or they cannot read their git directory.';
    return { name: 'Down', tone: 'error', advice };
  }
  if (!cell.completed && !alone) {
    const advice = 'Its entries are not all in JetStream, so other cells ask it for each.';
    return { name: 'Rebuilding', tone: 'warning', advice };
  }
  return { name: 'Healthy', tone: 'success' };
}

export function Cells() {
  const survey = useLoad(listCells);
  useRefresh(survey.reload, refreshMs);
  return (
    <Page title="Cells">
      <Loaded from={survey}>
        {({ cells, conflicts, shared_sign_on }) => (
          <>
            <p class="muted">
              A cell is one git directory with its nodes. Any cell passes a request on to the one that has its
              tenant. To move a tenant, run <code>cairn move-tenant</code>.
            </p>
            {conflicts.map(({ tenant, cells }) => (
              <Notice key={tenant} tone="error">
                The cells {cells.join(' and ')} each have a tenant named <strong>{tenant}</strong>. Delete and
                erase one of them.
              </Notice>
            ))}
            {cells.length > 1 && !shared_sign_on && (
              <Notice tone="warning">
                Without a <code>--cell-secret</code>, a sign-on holds in one cell only.
              </Notice>
            )}
            <ul class="box" aria-label="Cells">
              {cells.map((cell) => (
                <CellRow key={cell.id} cell={cell} alone={cells.length === 1} onChange={survey.reload} />
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function CellRow({ cell, alone, onChange }: { cell: Cell; alone: boolean; onChange: () => void }) {
  const { name, tone, advice } = conditionOf(cell, alone);
  const versions = [...new Set(cell.nodes.map(({ version }) => version))].join(', ');
  const forget = () =>
    ask({
      title: `Forget ${cell.name}?`,
      submit: 'Forget cell',
      body: <p>Its tenants’ names become free for other cells. None of its data is touched.</p>,
      action: () => forgetCell(cell.id).then(onChange),
    });
  const detail = (
    <>
      {plural(cell.tenants, 'tenant')}, {plural(cell.nodes.length, 'node')}, version {versions}
      {advice && <div>{advice}</div>}
    </>
  );
  return (
    <Row icon="repo" title={cell.self ? `${cell.name} (this cell)` : cell.name} detail={detail}>
      <span class={`badge ${tone}`}>{name}</span>
      {!(cell.ignored && cell.up) && (
        <Menu label={`Actions for ${cell.name}`}>
          {!cell.ignored && (
            <button onClick={() => tell(`Tenants of ${cell.name}`, <CellTenants cell={cell.name} />)}>
              Show tenants
            </button>
          )}
          {!cell.up && !cell.unknown && <button onClick={forget}>Forget</button>}
        </Menu>
      )}
    </Row>
  );
}

function CellTenants({ cell }: { cell: string }) {
  const tenants = useLoad(useCallback(() => listCellTenants(cell), [cell]));
  const [filter, setFilter] = useState('');
  return (
    <Loaded from={tenants}>
      {(list) => {
        const found = list.filter(({ name }) => passes(filter, name));
        return (
          <>
            <Filter label="Find a tenant" among={list} value={filter} onInput={setFilter} />
            <ul class="box">
              {found.slice(0, tenantsShown).map(({ name, state }) => (
                <Row key={name} icon="dir" title={name} detail={state === 'active' ? undefined : state} />
              ))}
            </ul>
            {found.length === 0 && <p>There is none.</p>}
            {found.length > tenantsShown && <p class="muted">There are more. Type a part of the name.</p>}
          </>
        );
      }}
    </Loaded>
  );
}

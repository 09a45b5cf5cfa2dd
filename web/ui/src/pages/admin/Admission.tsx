import { useCallback } from 'preact/hooks';
import { type Decision, type Limit, listDecisions } from '../../api/admission';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { Time } from '../../components/Time';
import { nameSome, plural } from '../../format';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';

const refreshMs = 5000;

const reasons: Record<Limit, string> = {
  tenant_requests: 'Over the tenant’s requests a second',
  tenant_egress: 'Over the tenant’s bytes sent a second',
  tenant_concurrent: 'Over the tenant’s operations at one time',
  tenant_transfers: 'Over the tenant’s transfers at one time',
  user_requests: 'Over one user’s requests a second',
  user_upload: 'Over one user’s upload rate',
  user_download: 'Over one user’s download rate',
  fair_share: 'Over a fair share of the node',
  buffers: 'No memory to spare on the node',
};

function DecisionRow({ decision, withTenant }: { decision: Decision; withTenant: boolean }) {
  const { node, tenant, user, outcome, limit, count, last } = decision;
  const who = withTenant && tenant ? `${user} in ${tenant}` : user;
  return (
    <Row
      icon="server"
      title={reasons[limit]}
      detail={
        <>
          {who} · {plural(count, 'time')} on node {node} · <Time value={last} />
        </>
      }
    >
      {outcome === 'refused' ? (
        <span class="badge error">Refused</span>
      ) : (
        <span class="badge warning">Slowed</span>
      )}
    </Row>
  );
}

/** Without `tenant`, it shows the decisions about all. */
export function Admission({ tenant }: { tenant?: string }) {
  const recent = useLoad(useCallback(() => listDecisions(tenant), [tenant]));
  useRefresh(recent.reload, refreshMs);
  return (
    <Section title="Refused and slowed requests">
      <Loaded from={recent}>
        {({ decisions, silent }) => (
          <>
            {silent.length > 0 && (
              <Notice tone="warning">
                No answer came from {nameSome(silent)}, so the list may be short.
              </Notice>
            )}
            {decisions.length > 0 ? (
              <ul class="box">
                {decisions.map((d) => (
                  <DecisionRow
                    key={[d.node, d.tenant, d.user, d.outcome, d.limit, d.first].join(' ')}
                    decision={d}
                    withTenant={tenant === undefined}
                  />
                ))}
              </ul>
            ) : (
              <p class="muted">No request has met a limit lately.</p>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}

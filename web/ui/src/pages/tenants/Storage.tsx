import { useCallback } from 'preact/hooks';
import type { TenantDetails } from '../../api/policy';
import { listRepos } from '../../api/repos';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { Progress } from '../../components/Progress';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { formatSize } from '../../format';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { askPurgeOldVersions } from '../repo/OldVersions';

export function Storage({ tenant, reload }: { tenant: TenantDetails; reload: () => void }) {
  const { name, retained_bytes: retained, max_retained_bytes: quota } = tenant;
  const repos = useLoad(useCallback(() => listRepos(name), [name]));
  return (
    <>
      <Section title="Retained">
        {retained === undefined ? (
          <Notice tone="error">The tenant’s storage cannot be counted just now.</Notice>
        ) : (
          <Gauge retained={retained} quota={quota} />
        )}
        <p class="muted">
          Each distinct content counts once, in history and in the trash too. So deleting a file frees
          nothing. To make room, erase old versions of large files, or a repository in the{' '}
          <a href={links.tenant(name, 'members')}>trash</a>.
        </p>
      </Section>
      <Section title="Old versions of large files">
        <Loaded from={repos}>
          {(list) =>
            list.length > 0 ? (
              <ul class="box">
                {list.map((repo) => (
                  <Row key={repo.name} icon="repo" title={repo.name}>
                    <button onClick={() => askPurgeOldVersions({ tenant: name, repo: repo.name }, reload)}>
                      Erase old versions
                    </button>
                  </Row>
                ))}
              </ul>
            ) : (
              <p class="muted">The tenant has no repository.</p>
            )
          }
        </Loaded>
      </Section>
    </>
  );
}

function Gauge({ retained, quota }: { retained: number; quota: number }) {
  return (
    <>
      <p>
        <strong>{formatSize(retained)}</strong>
        {quota > 0 ? ` of ${formatSize(quota)}` : ', with no quota'}
      </p>
      {quota > 0 && <Progress label="Quota used" done={retained} total={quota} />}
      {quota > 0 && retained >= quota && (
        <Notice tone="warning">The tenant is full. Files can be read and deleted, but not added.</Notice>
      )}
    </>
  );
}

import { useCallback, useState } from 'preact/hooks';
import { listOldVersions, type Oldness, purgeOldVersions } from '../../api/oldVersions';
import type { RepoName } from '../../api/repos';
import { ask } from '../../components/Dialog';
import { Field } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Row } from '../../components/Row';
import { Time } from '../../components/Time';
import { toast } from '../../components/Toast';
import { formatSize, plural, shortId } from '../../format';
import { useLoad } from '../../state/useLoad';

const shown = 5;

function oldness(day: string, uncommitted: boolean): Oldness {
  const midnight = new Date(`${day}T00:00`);
  return { before: Number.isNaN(midnight.getTime()) ? undefined : midnight.toISOString(), uncommitted };
}

export function askPurgeOldVersions(repo: RepoName, done?: () => void): void {
  ask({
    title: `Erase old versions in ${repo.repo}?`,
    submit: 'Erase',
    danger: true,
    body: <Selection repo={repo} />,
    async action({ text }) {
      const { count, bytes } = await purgeOldVersions(repo, oldness(text('before'), !!text('uncommitted')));
      toast(`Erased ${plural(count, 'version')} (${formatSize(bytes)})`);
      done?.();
    },
  });
}

function Selection({ repo }: { repo: RepoName }) {
  const [day, setDay] = useState('');
  const [uncommitted, setUncommitted] = useState(false);
  const old = useLoad(
    useCallback(() => listOldVersions(repo, oldness(day, uncommitted), shown), [repo, day, uncommitted]),
  );
  return (
    <>
      <p>
        This erases the large files (Git LFS) that no branch or tag has now. History still lists them, but
        only a backup can bring them back.
      </p>
      <Field
        label="Saved before"
        name="before"
        type="date"
        hint="Leave it empty for all."
        onInput={(event) => setDay(event.currentTarget.value)}
      />
      <label class="check">
        <input
          type="checkbox"
          name="uncommitted"
          onChange={(event) => setUncommitted(event.currentTarget.checked)}
        />
        Also uploads that were never committed
      </label>
      <Loaded from={old}>
        {({ versions, count, bytes }) => (
          <>
            <p role="status">
              <strong>
                {count > 0 ? `${plural(count, 'version')}, ${formatSize(bytes)}.` : 'There is none to erase.'}
              </strong>
              {count > shown && ' The largest:'}
            </p>
            {count > 0 && (
              <ul class="box">
                {versions.map(({ oid, size, path, saved }) => (
                  <Row
                    key={oid}
                    icon="file"
                    title={path ?? shortId(oid)}
                    detail={
                      <>
                        {formatSize(size)}, {saved ? <Time value={saved} /> : 'never committed'}
                      </>
                    }
                  />
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

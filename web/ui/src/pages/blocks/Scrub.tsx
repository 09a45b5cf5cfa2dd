import { type Damage, getScrub, type Scrub, startScrub } from '../../api/blocks';
import { ask } from '../../components/Dialog';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { Row } from '../../components/Row';
import { Section } from '../../components/Section';
import { Time } from '../../components/Time';
import { formatSize, plural, shortId } from '../../format';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';

function askScrub(done: () => void): void {
  ask({
    title: 'Read all large files now?',
    submit: 'Start',
    body: <p>One node checks every block against its hash, at a limited rate. Nothing is changed.</p>,
    async action() {
      await startScrub();
      done();
    },
  });
}

export function ScrubSection() {
  const scrub = useLoad(getScrub);
  useRefresh(scrub.reload, scrub.data?.running ? 1000 : undefined);
  return (
    <Section
      title="Scrub"
      actions={
        scrub.data?.running === false && <button onClick={() => askScrub(scrub.reload)}>Scrub now</button>
      }
    >
      <Loaded from={scrub}>
        {(pass) => (
          <>
            <p class="muted" role="status">
              <Summary pass={pass} />
            </p>
            {pass.damage.map((damage, i) => (
              <DamagedFiles key={i} damage={damage} />
            ))}
          </>
        )}
      </Loaded>
    </Section>
  );
}

function Summary({ pass: { running, node, finished, objects, bytes, damage } }: { pass: Scrub }) {
  const read = `${plural(objects, 'large file')} (${formatSize(bytes)})`;
  if (running) return <>{`Running on ${node ?? 'a node'}. It has read ${read} so far.`}</>;
  if (!finished) return <>The scrub reads every large file to find damage. It has not run yet.</>;
  return (
    <>
      The last scrub ended <Time value={finished} />. It read {read}
      {damage.length === 0 && ' and found no damage'}.
    </>
  );
}

function DamagedFiles({ damage: { tenant, repo, in_trash, objects, files } }: { damage: Damage }) {
  const name = `${tenant}/${repo}${in_trash ? ' (in the trash)' : ''}`;
  return (
    <>
      <Notice tone="error">
        {name} has {plural(objects, 'damaged large file')}. Save the same bytes there again, or copy the packs
        from a backup. Then scrub again.
      </Notice>
      <ul class="box" aria-label={`Damaged in ${name}`}>
        {files.map(({ oid, problem, path, ref, commit }) => (
          <Row
            key={`${oid} ${path ?? ''}`}
            icon="file"
            title={
              path && !in_trash ? (
                <a href={links.place({ tenant, repo, path, ref: ref ?? commit })}>{path}</a>
              ) : (
                (path ?? `Object ${shortId(oid)}`)
              )
            }
            detail={`${ref ?? (commit ? `Old version, ${shortId(commit)}` : 'In no commit')} · ${problem}`}
          />
        ))}
      </ul>
    </>
  );
}

import { useCallback, useEffect, useRef, useState } from 'preact/hooks';
import { cancelImport, type Import, listImports, startImport } from '../../api/imports';
import { ask } from '../../components/Dialog';
import { NameField } from '../../components/fields';
import { Field } from '../../components/Form';
import { Notice } from '../../components/Notice';
import { Progress } from '../../components/Progress';
import { formatSize, plural } from '../../format';
import { type Load, useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';

/** The last part of a git address, made fit to be a repository's name. */
const nameFromUrl = (url: string) =>
  (/([^/:]*?)(\.git)?\/*$/.exec(url.trim().replace(/[?#].*/, ''))?.[1] ?? '')
    .replace(/[^A-Za-z0-9_-]+/g, '-')
    .replace(/^[_-]+/, '')
    .slice(0, 63);

function SourceFields() {
  const [url, setUrl] = useState('');
  return (
    <>
      <Field
        label="Git address"
        name="url"
        type="url"
        required
        placeholder="https://git.example.com/team/rules.git"
        hint="Its branches, tags, history and large files are copied."
        onInput={(event) => setUrl(event.currentTarget.value)}
      />
      <NameField label="Repository name" initial={nameFromUrl(url)} />
      <div class="pair">
        <Field label="User name there" name="username" hint="If it is private." />
        <Field
          label="Password or token"
          name="password"
          type="password"
          autocomplete="new-password"
          hint="Used for this import only."
        />
      </div>
    </>
  );
}

export function askImport(tenant: string, done: () => void): void {
  ask({
    title: `Import a repository into ${tenant}`,
    submit: 'Start import',
    body: <SourceFields />,
    action: ({ text }) =>
      startImport(tenant, {
        name: text('name'),
        url: text('url').trim(),
        username: text('username') || undefined,
        password: text('password') || undefined,
      }).then(done),
  });
}

/** A tenant's imports. `onDone` is called when one more has arrived. */
export function useImports(tenant: string, allowed: boolean, onDone: () => void): Load<Import[]> {
  const imports = useLoad(useCallback(async () => (allowed ? listImports(tenant) : []), [tenant, allowed]));
  useRefresh(imports.reload, imports.data?.some(({ state }) => state === 'running') ? 500 : undefined);

  const finished = imports.data?.flatMap(({ id, state }) => (state === 'done' ? [id] : [])).join() ?? '';
  const seen = useRef('');
  useEffect(() => {
    if (finished !== seen.current) onDone();
    seen.current = finished;
  }, [finished, onDone]);
  return imports;
}

export function ImportList({
  tenant,
  imports: { data = [], reload },
}: {
  tenant: string;
  imports: Load<Import[]>;
}) {
  const askCancel = ({ id, name }: Import) =>
    ask({
      title: `Stop importing ${name}?`,
      submit: 'Stop',
      danger: true,
      body: <p>What has been fetched so far is thrown away.</p>,
      action: () => cancelImport(tenant, id).then(reload),
    });
  const dismiss = ({ id }: Import) => void cancelImport(tenant, id).then(reload, reload);

  return (
    <>
      {data.map((item) => {
        const { id, name, state, phase, done, total, absent, error } = item;
        if (state === 'done') {
          return absent ? (
            <Notice key={id} tone="warning" actions={<button onClick={() => dismiss(item)}>Dismiss</button>}>
              <strong>{name}</strong> is imported, but the source lacked {plural(absent, 'large file')} of old
              versions. Keep any other copy that has them.
            </Notice>
          ) : null;
        }
        return state === 'failed' ? (
          <Notice key={id} tone="error" actions={<button onClick={() => dismiss(item)}>Dismiss</button>}>
            <strong>{name}</strong> was not imported. {error}
          </Notice>
        ) : (
          <div key={id} class="box row">
            <div class="grow">
              Importing <strong>{name}</strong>{' '}
              <span class="muted small">
                {phase}
                {done > 0 && `, ${formatSize(done)}`}
                {total > 0 && ` of ${formatSize(total)}`}
              </span>
              <Progress label={`Importing ${name}`} done={done} total={total} />
            </div>
            <button onClick={() => askCancel(item)}>Stop import</button>
          </div>
        );
      })}
    </>
  );
}

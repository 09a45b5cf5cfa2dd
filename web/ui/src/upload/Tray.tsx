import { useCallback, useEffect, useState } from 'preact/hooks';
import type { Item } from '../api/uploads';
import { Icon } from '../components/Icon';
import { IconButton } from '../components/IconButton';
import { Progress } from '../components/Progress';
import { formatSize, nameSome, plural } from '../format';
import { baseName, parentOf } from '../paths';
import { links } from '../routing/routes';
import { useStore } from '../state/store';
import { useRefresh } from '../state/useRefresh';
import { Job, jobs } from './job';
import { bytesOf } from './plan';
import { pick } from './start';
import './tray.css';
import { beatMs, isInterrupted, isOfFile, type Unfinished, unfinished } from './unfinished';
import { discardUpload } from './uploadFile';

const doneShownMs = 8000;

/** Shows the uploads, on whichever page the user has gone on to. */
export function Tray({ user }: { user: string }) {
  const running = useStore(jobs);
  const known = useStore(unfinished);
  // A tab that dies says nothing, so its upload counts as interrupted only as time passes.
  const [, setNow] = useState(0);
  useRefresh(
    useCallback(() => setNow(Date.now()), []),
    beatMs,
  );
  const interrupted = known.filter(
    (upload) =>
      upload.user === user &&
      isInterrupted(upload) &&
      !running.some((job) => job.items.some(({ file }) => file && isOfFile(upload, file))),
  );

  useEffect(() => {
    const warn = (event: Event) => {
      if (jobs.value.some((job) => job.state.value.phase === 'sending')) event.preventDefault();
    };
    addEventListener('beforeunload', warn);
    return () => {
      removeEventListener('beforeunload', warn);
      for (const job of jobs.value) job.cancel();
      jobs.set([]);
    };
  }, []);

  if (running.length + interrupted.length === 0) return null;
  return (
    <section class="tray" aria-label="Uploads">
      {interrupted.map((upload) => (
        <Interrupted key={upload.id} upload={upload} />
      ))}
      {running.map((job) => (
        <JobCard key={job.id} job={job} />
      ))}
    </section>
  );
}

function titleOf(items: Item[]): string {
  const tops = new Set(items.map(({ path }) => path.split('/', 1)[0] ?? ''));
  return nameSome([...tops], 2) || 'Nothing to upload';
}

function JobCard({ job }: { job: Job }) {
  const state = useStore(job.state);
  const [title] = useState(() => titleOf(job.items));
  const { folder, leftOut } = job;
  const total = bytesOf(job.items);
  const ended = state.phase === 'done' || state.phase === 'cancelled';
  const saved = plural(job.savedFiles, 'file');

  useEffect(() => {
    const timer = ended && leftOut.length === 0 ? setTimeout(() => job.dismiss(), doneShownMs) : undefined;
    return () => clearTimeout(timer);
  }, [job, ended, leftOut]);

  return (
    <div class="card">
      <div class="card-title">
        <Icon name={state.phase === 'done' ? 'check' : state.phase === 'failed' ? 'alert' : 'upload'} />
        <strong class="line grow">{title}</strong>
        {ended ? (
          <IconButton icon="x" label="Dismiss" onClick={() => job.dismiss()} />
        ) : (
          <button onClick={() => job.cancel()}>Cancel</button>
        )}
      </div>
      {state.phase === 'sending' && (
        <>
          <Progress label={`Uploading ${title}`} done={state.sent} total={total} />
          <p class="muted small">
            {state.sent < total ? `${formatSize(Math.round(state.sent))} of ${formatSize(total)}` : 'Saving…'}
            {state.waiting && ' · Cairn did not answer. Trying again…'}
          </p>
        </>
      )}
      <div aria-live="polite" class="stack">
        {state.phase === 'asking' && <Question job={job} existing={state.existing} />}
        {state.phase === 'failed' && (
          <>
            <p>
              {state.error.message} {job.savedFiles > 0 && `So far ${saved} saved.`}
            </p>
            <div class="actions">
              <button class="primary" onClick={() => void job.run()}>
                Try again
              </button>
            </div>
          </>
        )}
        {state.phase === 'cancelled' && <p>Cancelled. Files that had fully arrived are kept.</p>}
        {state.phase === 'done' && (
          <p>
            Uploaded {saved} to <a href={links.place(folder)}>{`${folder.repo}/${folder.path}`}</a>.
            {leftOut.length > 0 && ` Left out: ${nameSome(leftOut)}.`}
          </p>
        )}
      </div>
    </div>
  );
}

function Question({ job, existing }: { job: Job; existing: string[] }) {
  return (
    <>
      <p>
        {nameSome(existing) || 'Some of its files'} already {existing.length === 1 ? 'exists' : 'exist'}. If
        you replace a file, the history keeps the old version.
      </p>
      <div class="actions">
        {existing.length > 0 && existing.length < job.items.length && (
          <button onClick={() => job.answer('skip')}>Skip</button>
        )}
        <button class="primary" onClick={() => job.answer('replace')}>
          Replace
        </button>
      </div>
    </>
  );
}

function Interrupted({ upload }: { upload: Unfinished }) {
  const { place, name, offset, size, ifMatch, message } = upload;
  const [wrong, setWrong] = useState(false);

  const resume = ([item]: Item[]) => {
    if (!item?.file || !isOfFile(upload, item.file)) {
      setWrong(true);
      return;
    }
    const folder = { ...place, path: parentOf(place.path) };
    new Job(folder, [{ path: baseName(place.path), file: item.file }], { saved: { ifMatch, message } });
  };

  return (
    <div class="card">
      <div class="card-title">
        <Icon name="alert" />
        <strong class="line grow">{name}</strong>
      </div>
      <Progress label={`Uploaded of ${name}`} done={offset} total={size} />
      <p aria-live="polite">
        {wrong
          ? `That is another file, or it has changed since. Choose ${name} as it was, or discard this upload.`
          : `The upload stopped at ${formatSize(offset)} of ${formatSize(size)}. Choose the file again to carry on.`}
      </p>
      <div class="actions">
        <button onClick={() => discardUpload(place, upload.id)}>Discard</button>
        <button class="primary" onClick={() => pick('file', resume)}>
          Carry on
        </button>
      </div>
    </div>
  );
}

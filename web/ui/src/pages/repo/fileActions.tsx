import { ApiError, toApiError } from '../../api/error';
import { commit, type Entry, type Place, writeFile } from '../../api/files';
import { ask } from '../../components/Dialog';
import { Field } from '../../components/Form';
import { baseName, childOf } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { Store, useStore } from '../../state/store';

/** The server's answer to writing over a file speaks of HTTP headers. This says it in the user's terms. */
function explainTaken(path: string, advice: string) {
  return (error: unknown): never => {
    const { status } = toApiError(error);
    throw status === 428 ? new ApiError(status, { detail: `${path} already exists. ${advice}` }) : error;
  };
}

function askNew(folder: Place, noun: 'File' | 'Folder'): void {
  ask({
    title: `New ${noun.toLowerCase()}`,
    submit: 'Create',
    body: (
      <Field
        label={`${noun} name`}
        name="name"
        required
        hint="Use / to put it in a folder, which is made if need be."
      />
    ),
    async action({ text }) {
      const path = childOf(folder.path, text('name'));
      const change =
        noun === 'File' ? ({ op: 'put', path, content: '' } as const) : ({ op: 'mkdir', path } as const);
      await commit(folder, `Create ${path}`, change).catch(explainTaken(path, 'Choose another name.'));
      navigate(links.place({ ...folder, path }));
    },
  });
}

export const askNewFile = (folder: Place) => askNew(folder, 'File');

export const askNewFolder = (folder: Place) => askNew(folder, 'Folder');

function Progress({ of }: { of: Store<string> }) {
  return (
    <p class="muted small" role="status">
      {useStore(of)}
    </p>
  );
}

export function askUpload(folder: Place): void {
  const progress = new Store('');
  // Trying again after a failure carries on from the file that failed.
  const sent = new WeakSet<File>();
  ask({
    title: 'Upload files',
    submit: 'Upload',
    body: (
      <>
        <Field label="Files" name="files" type="file" multiple required />
        <label class="check">
          <input type="checkbox" name="replace" /> Replace files that have the same name
        </label>
        <Progress of={progress} />
      </>
    ),
    async action({ text, files }) {
      const chosen = files('files');
      try {
        for (const [index, file] of chosen.entries()) {
          if (sent.has(file)) continue;
          progress.set(`Uploading ${file.name} (${index + 1} of ${chosen.length})…`);
          const path = childOf(folder.path, file.name);
          await writeFile({ ...folder, path }, file, text('replace') ? '*' : undefined).catch(
            explainTaken(path, 'Tick the box to replace it; the history keeps the old version.'),
          );
          sent.add(file);
        }
      } finally {
        progress.set(`${chosen.filter((file) => sent.has(file)).length} of ${chosen.length} uploaded.`);
      }
    },
  });
}

export function askRename(place: Place, done: (path: string) => void): void {
  const from = place.path;
  ask({
    title: `Rename or move ${baseName(from)}`,
    submit: 'Rename',
    body: (
      <Field
        label="New path"
        name="path"
        defaultValue={from}
        required
        hint="The whole path, from the top of the repository."
      />
    ),
    async action({ text }) {
      const path = text('path');
      if (path === from) return;
      await commit(place, `Move ${from} to ${path}`, { op: 'move', from, path }).catch(
        explainTaken(path, 'Choose another name.'),
      );
      done(path);
    },
  });
}

export function askDelete(place: Place, entry: Entry, done: () => void): void {
  const { path } = place;
  ask({
    title: `Delete ${entry.name}?`,
    submit: 'Delete',
    danger: true,
    body: (
      <p>
        {entry.type === 'dir' && 'All that is in this folder goes with it. '}You can restore it from the
        history.
      </p>
    ),
    action: () => commit(place, `Delete ${path}`, { op: 'delete', path, if_match: entry.id }).then(done),
  });
}

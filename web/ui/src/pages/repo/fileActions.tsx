import { ApiError, toApiError, unless } from '../../api/error';
import { type Change, commit, type Entry, type Place, stat } from '../../api/files';
import { ask } from '../../components/Dialog';
import { Field } from '../../components/Form';
import { toast } from '../../components/Toast';
import { nameSome, plural } from '../../format';
import { baseName, childOf, parentOf } from '../../paths';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { UsagesWarning } from '../../search/lazyUsages';
import { noteOwnChange } from '../../state/ownChanges';
import { offerBranch } from '../../workflow/guard';
import { entriesAt, FolderField, PathField, typedPath } from './Destination';
import { nameOfCopy, problemWithPath } from './names';

function refuse(detail: string): never {
  throw new ApiError(400, { detail });
}

/** Commits. Where the server's answer would speak of versions and headers, it says so in the user's terms. */
function change(place: Place, message: string, changes: Change[]): Promise<unknown> {
  return commit(place, message, ...changes).then(noteOwnChange, (error: unknown) => {
    const { status } = toApiError(error);
    if (status === 428) refuse('A file of that name already exists there. Choose another name or folder.');
    if (status === 412) refuse('Somebody has just changed this. Close this box, have a look, and try again.');
    throw error;
  });
}

const nameOf = (entries: Entry[]) =>
  entries.length > 1 ? plural(entries.length, 'item') : (entries[0]?.name ?? '');

function askNew(
  folder: Place,
  noun: 'File' | 'Folder',
  create: (place: Place) => Promise<void> | void,
): void {
  const hint = `${noun === 'File' ? 'Such as notes.md or rates.csv. ' : ''}A / in the name makes a folder.`;
  ask({
    title: `New ${noun.toLowerCase()}`,
    submit: 'Create',
    body: <Field label={`${noun} name`} name="name" required hint={hint} />,
    async action({ text }) {
      const name = typedPath(text('name'));
      const problem = problemWithPath(name);
      if (problem) refuse(problem);
      const place = { ...folder, path: childOf(folder.path, name) };
      if (await unless(404, stat(place))) refuse(`${place.path} already exists. Choose another name.`);
      await create(place);
    },
  });
}

/** Nothing is committed until the file is first saved. */
export const askNewFile = (folder: Place) =>
  askNew(folder, 'File', (place) => navigate(links.place(place, 'new')));

export function askNewFolder(folder: Place): void {
  if (offerBranch(folder)) return;
  askNew(folder, 'Folder', async (place) => {
    await change(place, `Create ${place.path}`, [{ op: 'mkdir', path: place.path }]);
    navigate(links.place(place));
  });
}

/** Reads the path that `from` is to get. One that ends in a slash names only the folder. */
const targetOf = (typed: string, from: string) =>
  typed.endsWith('/') ? childOf(typedPath(typed), baseName(from)) : typedPath(typed);

export function askRename(place: Place, done?: (path: string) => void): void {
  if (offerBranch(place)) return;
  const from = place.path;
  ask({
    title: `Rename or move ${baseName(from)}`,
    submit: 'Rename',
    body: (
      <>
        <PathField place={place} initial={from} />
        <UsagesWarning folder={{ ...place, path: parentOf(from) }} names={[baseName(from)]} />
      </>
    ),
    async action({ text }) {
      const path = targetOf(text('path'), from);
      if (path === from) return;
      await change(place, `Move ${from} to ${path}`, [{ op: 'move', from, path }]);
      done?.(path);
    },
  });
}

export function askCopy(place: Place): void {
  if (offerBranch(place)) return;
  const from = place.path;
  ask({
    title: `Make a copy of ${baseName(from)}`,
    submit: 'Make copy',
    body: (
      <PathField place={place} initial={childOf(parentOf(from), nameOfCopy(baseName(from), new Set()))} />
    ),
    async action({ text }) {
      const path = targetOf(text('path'), from);
      await change(place, `Copy ${from} to ${path}`, [{ op: 'copy', from, path }]);
      toast(`Copied to ${path}`);
    },
  });
}

/** Moves or copies entries of a folder in one commit. Nothing is replaced. */
export function askTransfer(op: 'move' | 'copy', folder: Place, entries: Entry[], done: () => void): void {
  if (offerBranch(folder)) return;
  const [verb, past] = op === 'move' ? ['Move', 'Moved'] : ['Copy', 'Copied'];
  const names = entries.map(({ name }) => name);
  ask({
    title: `${verb} ${nameOf(entries)}`,
    submit: `${verb} here`,
    body: (
      <>
        <FolderField place={folder} except={names.map((name) => childOf(folder.path, name))} />
        {op === 'move' && <UsagesWarning folder={folder} names={names} />}
      </>
    ),
    async action({ text }) {
      const target = typedPath(text('path'));
      const where = target || 'the top folder';
      const inPlace = target === folder.path;
      if (inPlace && op === 'move') refuse('That is where it is now. Pick another folder.');
      const taken = new Set((await entriesAt({ ...folder, path: target })).map(({ name }) => name));
      const clashes = inPlace ? [] : names.filter((name) => taken.has(name));
      if (clashes.length > 0)
        refuse(`There is already ${nameSome(clashes)} in ${where}. Pick another folder, or rename first.`);

      const changes = names.map((name) => {
        const given = inPlace ? nameOfCopy(name, taken) : name;
        taken.add(given);
        return { op, from: childOf(folder.path, name), path: childOf(target, given) };
      });
      await change(folder, `${verb} ${nameOf(entries)} to ${where}`, changes);
      toast(`${past} ${nameOf(entries)} to ${where}`);
      done();
    },
  });
}

export function askDeleteAll(folder: Place, entries: Entry[], done?: () => void): void {
  if (offerBranch(folder)) return;
  const changes = entries.map(
    ({ name, id }) => ({ op: 'delete', path: childOf(folder.path, name), if_match: id }) as const,
  );
  const message = `Delete ${entries.length > 1 ? nameOf(entries) : (changes[0]?.path ?? '')}`;
  ask({
    title: `Delete ${nameOf(entries)}?`,
    submit: 'Delete',
    danger: true,
    body: (
      <>
        {entries.length > 1 && <p class="name">{nameSome(entries.map(({ name }) => name))}</p>}
        <p>
          {entries.some(({ type }) => type === 'dir') && 'All that is in a folder goes with it. '}You can
          restore what you delete from the history.
        </p>
        <UsagesWarning folder={folder} names={entries.map(({ name }) => name)} />
      </>
    ),
    action: () => change(folder, message, changes).then(done),
  });
}

export const askDelete = (place: Place, entry: Entry, done?: () => void) =>
  askDeleteAll({ ...place, path: parentOf(place.path) }, [{ ...entry, name: baseName(place.path) }], done);

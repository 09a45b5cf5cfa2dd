import type { Place } from '../api/files';
import type { Item } from '../api/uploads';
import { ask } from '../components/Dialog';
import { offerBranch } from '../workflow/guard';
import { pickedItems } from './items';
import { Job } from './job';

export function upload(folder: Place, items: Item[]): void {
  if (offerBranch(folder)) return;
  const [first] = items;
  if (!first) return;
  if (items.length > 1 || !first.file || !/^[^/]*\.zip$/i.test(first.path)) {
    new Job(folder, items);
    return;
  }
  ask({
    title: `Upload ${first.path}`,
    submit: 'Upload',
    body: (
      <>
        <label class="check">
          <input type="radio" name="zip" value="unpack" defaultChecked /> Unpack it into{' '}
          {folder.path || folder.repo}
        </label>
        <label class="check">
          <input type="radio" name="zip" value="keep" /> Keep it as one ZIP file
        </label>
      </>
    ),
    action: ({ text }) => Promise.resolve(new Job(folder, items, { unpack: text('zip') === 'unpack' })),
  });
}

/** Opens the computer's own dialog for choosing. */
export function pick(what: 'file' | 'files' | 'folder', then: (items: Item[]) => void): void {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    hidden: true,
    multiple: what === 'files',
    webkitdirectory: what === 'folder',
  });
  input.oncancel = () => input.remove();
  input.onchange = () => {
    input.remove();
    then(pickedItems(input.files));
  };
  // Safari forgets an input that is not in the document.
  document.head.append(input);
  input.click();
}

export function pickAndUpload(folder: Place, what: 'files' | 'folder'): void {
  if (!offerBranch(folder)) pick(what, (items) => upload(folder, items));
}

import type { Item } from '../api/uploads';
import { childOf } from '../paths';

/** What a folder on a computer holds besides its owner's files. Git's own folder cannot be stored at all. */
export const isClutter = (path: string) => /(^|\/)(\.git|\.DS_Store|Thumbs\.db)(\/|$)/i.test(path);

async function childrenOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (some.length === 0) return children;
    children.push(...some);
  }
}

async function itemsOf(entry: FileSystemEntry, folder: string): Promise<Item[]> {
  const path = childOf(folder, entry.name);
  if (isClutter(path)) return [{ path }];
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path, file }];
  }
  const children = await childrenOf(entry as FileSystemDirectoryEntry);
  const items = (await Promise.all(children.map((child) => itemsOf(child, path)))).flat();
  return items.every((item) => isClutter(item.path)) ? [{ path }, ...items] : items;
}

/** Walks what was dropped. It must be called during the event, after which the browser withdraws it. */
export async function droppedItems({ items }: DataTransfer): Promise<Item[]> {
  const walks = [...items].map(async (item) => {
    const entry = item.webkitGetAsEntry();
    if (entry) return itemsOf(entry, '');
    // An attachment or a picture that comes from another program has no entry on the disk.
    const file = item.getAsFile();
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(walks)).flat();
}

export const pickedItems = (files: FileList | null): Item[] =>
  [...(files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

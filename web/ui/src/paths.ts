/** Paths inside a repository: segments joined by "/", with "" as the root. */

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function childOf(folder: string, name: string): string {
  return folder === '' ? name : `${folder}/${name}`;
}

/** Whether `path` is `outer` or lies under it, in either Unicode spelling. */
export function covers(outer: string, path: string): boolean {
  return outer === '' || `${path.normalize()}/`.startsWith(`${outer.normalize()}/`);
}

export const samePath = (a: string, b: string) => a.normalize() === b.normalize();

export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

/** The root, each folder on the way to `path`, and `path` itself. */
export function pathsDownTo(path: string): string[] {
  return path === '' ? [''] : [...pathsDownTo(parentOf(path)), path];
}

/** The files that have a tab, for each user and branch. Each browser tab has its own, which survive a reload. */

import { samePath } from '../../paths';
import { stored } from '../../state/stored';

/** Past this, the oldest tab without unsaved text makes room. */
const maxTabs = 12;

export const tabs = stored<Partial<Record<string, string[]>>>('tabs', {}, () => sessionStorage);

function change(strip: string, next: (paths: string[]) => string[]): void {
  tabs.set({ ...tabs.value, [strip]: next(tabs.value[strip] ?? []) });
}

export function addTab(strip: string, path: string, isDirty: (path: string) => boolean): void {
  change(strip, (paths) => {
    if (paths.some((other) => samePath(other, path))) return paths;
    const oldest = paths.length >= maxTabs ? paths.find((other) => !isDirty(other)) : undefined;
    return [...paths.filter((other) => other !== oldest), path];
  });
}

export function moveTab(strip: string, from: string, to: string): void {
  if (!tabs.value[strip]?.some((path) => samePath(path, from))) return;
  change(strip, (paths) => [...new Set(paths.map((path) => (samePath(path, from) ? to : path)))]);
}

export function removeTab(strip: string, path: string): void {
  if (!tabs.value[strip]?.some((other) => samePath(other, path))) return;
  change(strip, (paths) => paths.filter((other) => !samePath(other, path)));
}

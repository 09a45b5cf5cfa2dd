import { stored } from './stored';

export const themes = [
  ['light', 'Light theme'],
  ['dark', 'Dark theme'],
  ['system', 'Theme of this device'],
] as const;

export const theme = stored<(typeof themes)[number][0]>('theme', 'system');

export function applyTheme(): void {
  const apply = () => (document.documentElement.dataset.theme = theme.value);
  apply();
  theme.subscribe(apply);
}

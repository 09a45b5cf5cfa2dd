import { lazy } from '../components/lazy';

export const UsagesWarning = lazy(async () => (await import('./Usages')).UsagesWarning);
export const UsedBy = lazy(async () => (await import('./Usages')).UsedBy);

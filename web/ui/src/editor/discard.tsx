import { ask } from '../components/Dialog';
import { baseName } from '../paths';

export function askDiscard(path: string, action: () => Promise<unknown>): void {
  ask({
    title: `Discard your unsaved text of ${baseName(path)}?`,
    submit: 'Discard',
    danger: true,
    body: <p>What you typed is lost. The saved file stays as it is.</p>,
    action,
  });
}

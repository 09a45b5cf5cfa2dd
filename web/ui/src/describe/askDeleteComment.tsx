import { ask } from '../components/Dialog';

export function askDeleteComment(action: () => Promise<unknown>): void {
  ask({
    title: 'Delete this comment?',
    submit: 'Delete',
    danger: true,
    body: <p>It cannot be restored.</p>,
    action,
  });
}

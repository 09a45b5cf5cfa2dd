import { useLayoutEffect } from 'preact/hooks';
import type { Place } from '../api/files';
import { tell } from '../components/Dialog';
import { droppedItems } from './items';
import { upload } from './start';

const unreadable = () =>
  tell(
    'Nothing was uploaded',
    <p>The browser could not read all that you dropped. Use the Upload button.</p>,
  );

/** Uploads what is dropped on an element with `data-drop`, whose value is the path of a folder. */
export function useDrop(repo: Place): void {
  useLayoutEffect(() => {
    let lit: HTMLElement | null = null;
    const light = (target: HTMLElement | null) => {
      lit?.classList.remove('dropping');
      target?.classList.add('dropping');
      lit = target;
    };

    const onDrag = (event: DragEvent) => {
      const { dataTransfer, target, type } = event;
      if (!dataTransfer?.types.includes('Files') || event.defaultPrevented) return;
      const zone = target instanceof Element ? target.closest<HTMLElement>('[data-drop]') : null;
      if (!zone && target instanceof Element && target.closest('input[type=file]')) return;
      // Also outside a zone, where the browser would leave the page to show the file.
      event.preventDefault();
      dataTransfer.dropEffect = zone ? 'copy' : 'none';
      light(type === 'dragover' ? zone : null);
      const path = zone?.dataset.drop;
      if (type === 'drop' && path !== undefined)
        droppedItems(dataTransfer).then((items) => upload({ ...repo, path }, items), unreadable);
    };

    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const)
      addEventListener(type, onDrag, { signal: listening.signal });
    return () => {
      listening.abort();
      light(null);
    };
  }, [repo]);
}

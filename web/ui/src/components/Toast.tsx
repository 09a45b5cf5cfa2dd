import { Store, useStore } from '../state/store';
import { Icon } from './Icon';

const shownMs = 4000;
const message = new Store('');
let timer: ReturnType<typeof setTimeout>;

/** Confirms, in passing, something that leaves no other sign on the page. */
export function toast(text: string): void {
  message.set(text);
  clearTimeout(timer);
  timer = setTimeout(() => message.set(''), shownMs);
}

export function ToastHost() {
  const text = useStore(message);
  return (
    <div aria-live="polite">
      {text && (
        <p class="toast">
          <Icon name="check" /> {text}
        </p>
      )}
    </div>
  );
}

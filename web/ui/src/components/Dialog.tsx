import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { visit } from '../routing/navigation';
import { Store, useStore } from '../state/store';
import { Form, type FormProps } from './Form';

interface ModalProps {
  title: string;
  class?: string;
  /** A click beside it closes it. That suits a dialog with nothing to lose. */
  lightDismiss?: boolean;
  onClose: () => void;
  children: ComponentChildren;
}

function isBeside({ target, currentTarget, clientX: x, clientY: y }: MouseEvent): boolean {
  if (target !== currentTarget || !(target instanceof Element)) return false;
  const { left, right, top, bottom } = target.getBoundingClientRect();
  return x < left || x > right || y < top || y > bottom;
}

export function Modal({ title, class: className, lightDismiss, onClose, children }: ModalProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();

  useLayoutEffect(() => {
    const opener = document.activeElement;
    const openedAt = visit.value.id;
    const element = dialog.current;
    element?.showModal();
    return () => {
      element?.close();
      if (!(opener instanceof HTMLElement)) return;
      // If it led to another page, that page decides where the keyboard goes.
      if (visit.value.id === openedAt) opener.focus();
      else opener.blur();
    };
  }, []);

  return (
    <dialog
      ref={dialog}
      class={className}
      aria-labelledby={id}
      onCancel={onClose}
      onClick={(event) => {
        if (lightDismiss && isBeside(event)) onClose();
      }}
    >
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

interface Question extends Pick<FormProps, 'submit' | 'danger' | 'action'> {
  title: string;
  body: ComponentChildren;
}

interface Shown {
  key: number;
  title: string;
  content: ComponentChildren;
}

const shown = new Store<Shown | undefined>(undefined);
let opened = 0;

function open(title: string, content: (close: () => void) => ComponentChildren): void {
  const key = ++opened;
  const close = () => {
    if (shown.value?.key === key) shown.set(undefined);
  };
  shown.set({ key, title, content: content(close) });
}

/** Opens a form in a dialog, which closes when its action has succeeded. */
export function ask({ title, body, action, ...form }: Question): void {
  open(title, (close) => (
    <Form {...form} action={(values) => action(values).then(close)} onCancel={close}>
      {body}
    </Form>
  ));
}

export function tell(title: string, body: ComponentChildren): void {
  open(title, (close) => (
    <div class="stack">
      {body}
      <div class="actions">
        <button class="primary" onClick={close}>
          Done
        </button>
      </div>
    </div>
  ));
}

const dismiss = () => shown.set(undefined);

export function DialogHost() {
  const dialog = useStore(shown);
  useLayoutEffect(() => {
    let { id } = visit.value;
    // A page may correct its address at any time, which must not take a form from under the user's hands.
    return visit.subscribe(() => {
      if (visit.value.id !== id) dismiss();
      id = visit.value.id;
    });
  }, []);
  useLayoutEffect(() => dismiss, []);
  if (!dialog) return null;
  return (
    <Modal key={dialog.key} title={dialog.title} onClose={dismiss}>
      {dialog.content}
    </Modal>
  );
}

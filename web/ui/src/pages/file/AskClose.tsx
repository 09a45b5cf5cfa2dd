import { Modal } from '../../components/Dialog';
import type { OpenDocument } from '../../editor/documents';
import { baseName } from '../../paths';
import { useMustPropose } from '../../workflow/guard';

interface AskCloseProps {
  open: OpenDocument;
  onCancel: () => void;
  /** `done` is false if the save failed, which the file's own page then explains. */
  onEnd: (open: OpenDocument, done: boolean) => void;
}

export function AskClose({ open, onCancel, onEnd }: AskCloseProps) {
  const { session } = open;
  const mustPropose = useMustPropose(open.place);
  const propose = async () => {
    onCancel();
    (await import('../../editor/propose')).askPropose(open);
  };
  const save = async () => onEnd(open, await session.save({ message: open.message.trim() }));
  return (
    <Modal title={`Save your changes to ${baseName(open.place.path)}?`} onClose={onCancel}>
      <p>A draft is yours alone, and comes back when you open the file again.</p>
      <div class="actions">
        <button onClick={() => void session.discard().then(() => onEnd(open, true))}>Discard</button>
        <button onClick={() => onEnd(open, true)}>Keep as draft</button>
        <button onClick={onCancel}>Cancel</button>
        <button class="primary" autofocus onClick={() => void (mustPropose ? propose() : save())}>
          {mustPropose ? 'Propose' : 'Save'}
        </button>
      </div>
    </Modal>
  );
}

import { archiveUrl } from '../../../api/browse';
import type { Entry } from '../../../api/files';
import { tell } from '../../../components/Dialog';
import type { RepoContext } from '../context';
import { askDeleteAll, askTransfer } from '../fileActions';

/** The names travel in the address, and proxies commonly refuse one of over 8 KB. */
const longestAddress = 8000;

interface Props {
  context: RepoContext;
  selected: Entry[];
  isAll: boolean;
  onDone: () => void;
}

function refuseLong(event: Event): void {
  event.preventDefault();
  tell('Too many to download at once', <p>Select fewer, or download the whole folder.</p>);
}

export function SelectionActions({ context: { place, writable }, selected, isAll, onDone }: Props) {
  const zip = archiveUrl(place, isAll ? [] : selected.map(({ name }) => name));
  return (
    <div class="actions">
      <a class="button" href={zip} download onClick={zip.length > longestAddress ? refuseLong : undefined}>
        Download
      </a>
      {writable && (
        <>
          <button onClick={() => askTransfer('move', place, selected, onDone)}>Move</button>
          <button onClick={() => askTransfer('copy', place, selected, onDone)}>Copy</button>
          <button onClick={() => askDeleteAll(place, selected, onDone)}>Delete</button>
        </>
      )}
    </div>
  );
}

import { useCallback, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { unless } from '../../api/error';
import { type Place, stat } from '../../api/files';
import { Field } from '../../components/Form';
import { Icon } from '../../components/Icon';
import { Loaded } from '../../components/Loaded';
import { baseName, childOf, parentOf } from '../../paths';
import { useLoad } from '../../state/useLoad';
import { listFolder } from './listings';
import { splitName } from './names';

/** More folders than this are quicker typed than picked. */
const shownFolders = 500;

/** What is in a folder now; nothing if there is no such folder. */
export async function entriesAt(place: Place) {
  const found = await unless(404, stat(place));
  return found?.type === 'dir' ? listFolder(place, found.commit, found.id) : [];
}

/** A typed path without the slashes that people put around one. */
export const typedPath = (text: string) => text.replace(/^\/+|\/+$/g, '');

interface PickerProps {
  place: Place;
  /** Folders that are themselves being moved. */
  except: string[];
  onPick: (folder: string) => void;
}

function FolderPicker({ place: { tenant, repo, ref, path }, except, onPick }: PickerProps) {
  const list = useRef<HTMLDivElement>(null);
  const folders = useLoad(
    useCallback(async () => {
      const entries = await unless(400, entriesAt({ tenant, repo, ref, path }));
      return (entries ?? []).filter(({ type }) => type === 'dir').map(({ name }) => childOf(path, name));
    }, [tenant, repo, ref, path]),
  );
  const pick = (folder: string) => {
    list.current?.focus();
    onPick(folder);
  };

  return (
    <div class="box choices" role="group" aria-label="Folders" tabIndex={-1} ref={list}>
      {path !== '' && (
        <button type="button" onClick={() => pick(parentOf(path))}>
          <Icon name="up" />
          <span class="line">Up to {baseName(parentOf(path)) || repo}</span>
        </button>
      )}
      <Loaded from={folders}>
        {(paths) =>
          paths
            .slice(0, shownFolders)
            .filter((folder) => !except.includes(folder))
            .map((folder) => (
              <button key={folder} type="button" onClick={() => pick(folder)}>
                <Icon name="dir" />
                <span class="line">{baseName(folder)}</span>
              </button>
            ))
        }
      </Loaded>
    </div>
  );
}

/** The field "path": the folder that `except` go to. */
export function FolderField({ place, except }: Omit<PickerProps, 'onPick'>) {
  const [path, setPath] = useState(place.path);
  return (
    <>
      <Field
        label="To the folder"
        name="path"
        value={path}
        placeholder="The top folder"
        hint="Pick one below, or type its path. A new folder is made if need be."
        onInput={(event) => setPath(event.currentTarget.value)}
      />
      <FolderPicker place={{ ...place, path: typedPath(path) }} except={except} onPick={setPath} />
    </>
  );
}

/** The field "path": where `place` is to be. It opens with the name selected, ready to be typed over. */
export function PathField({ place, initial }: { place: Place; initial: string }) {
  const [path, setPath] = useState(initial);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const name = baseName(initial);
    const start = initial.length - name.length;
    box.current?.querySelector('input')?.setSelectionRange(start, start + splitName(name)[0].length);
  }, [initial]);

  return (
    <div class="stack" ref={box}>
      <Field
        label="New path"
        name="path"
        value={path}
        required
        hint="Type another name, or pick another folder below."
        onInput={(event) => setPath(event.currentTarget.value)}
      />
      <FolderPicker
        place={{ ...place, path: typedPath(parentOf(path)) }}
        except={[place.path]}
        onPick={(folder) => setPath(childOf(folder, baseName(path)))}
      />
    </div>
  );
}

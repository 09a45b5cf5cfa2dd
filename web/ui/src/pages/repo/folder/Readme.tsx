import { useCallback, useMemo } from 'preact/hooks';
import { type Entry, type Place, readFile } from '../../../api/files';
import { Icon } from '../../../components/Icon';
import { IconLink } from '../../../components/IconButton';
import { lazy } from '../../../components/lazy';
import { Loaded } from '../../../components/Loaded';
import { decode } from '../../../editor/encoding';
import { childOf } from '../../../paths';
import { links } from '../../../routing/routes';
import { useLoad } from '../../../state/useLoad';

const Markdown = lazy(async () => (await import('../../../viewers/Markdown')).Markdown);

const markdownName = /^readme\.(md|markdown)$/i;
const plainName = /^readme(\.txt)?$/i;
const maxBytes = 1 << 20;

export function Readme({ folder, entries }: { folder: Place; entries: Entry[] }) {
  const readme = useMemo(() => {
    const named = (pattern: RegExp) =>
      entries.find(({ name, type, size }) => type === 'file' && size <= maxBytes && pattern.test(name));
    return named(markdownName) ?? named(plainName);
  }, [entries]);
  return readme ? <Shown folder={folder} file={readme} /> : null;
}

function Shown({ folder, file }: { folder: Place; file: Entry }) {
  const place = useMemo(() => ({ ...folder, path: childOf(folder.path, file.name) }), [folder, file]);
  const content = useLoad(useCallback(async () => decode(await readFile(place))?.text ?? '', [place]));
  return (
    <section class="box readme" aria-label={file.name}>
      <div class="box-header">
        <Icon name="book" />
        <h2 class="grow">{file.name}</h2>
        <IconLink icon="pencil" href={links.place(place)} label="Open this document" title="Open" />
      </div>
      <Loaded from={content}>
        {(text) =>
          markdownName.test(file.name) ? <Markdown text={text} place={place} /> : <pre>{text}</pre>
        }
      </Loaded>
    </section>
  );
}

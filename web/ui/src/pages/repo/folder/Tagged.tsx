import type { Place } from '../../../api/files';
import type { Tag } from '../../../api/notes';
import { Blank } from '../../../components/Blank';
import { Icon } from '../../../components/Icon';
import { Loaded } from '../../../components/Loaded';
import { Section } from '../../../components/Section';
import { links } from '../../../routing/routes';
import type { Load } from '../../../state/useLoad';
import { useWindow } from '../../../state/useWindow';

/** All that has one tag. */
export function Tagged({ place, name, tags }: { place: Place; name: string; tags: Load<Tag[]> }) {
  const paths = tags.data?.find((tag) => tag.name === name)?.paths ?? [];
  const { ref, drawn, style } = useWindow(paths);
  const back = (
    <a class="button" href={links.place(place)}>
      Show all files
    </a>
  );
  return (
    <Section title={`Tagged ${name}`} actions={back}>
      <Loaded from={tags}>
        {() => paths.length === 0 && <Blank icon="tag" title="Nothing has this tag" />}
      </Loaded>
      <div class="box listing" hidden={paths.length === 0}>
        <ul ref={ref} style={style}>
          {drawn.map((path) => (
            <li key={path} class="folder-entry">
              <span class="tick">
                <Icon name="tag" />
              </span>
              <a class="line" href={links.place({ ...place, path })}>
                {path || place.repo}
              </a>
            </li>
          ))}
        </ul>
      </div>
    </Section>
  );
}

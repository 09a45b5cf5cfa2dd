import type { Hit } from '../api/search';
import { Icon } from '../components/Icon';
import { Time } from '../components/Time';
import { baseName } from '../paths';
import { textViewFor } from '../viewers';
import { Lines, linkTo, Marked } from './Lines';

export function Result({ hit, where }: { hit: Hit; where: string[] }) {
  // The name of a table or diagram opens that view, and its lines open the text.
  const firstLine = textViewFor(baseName(hit.path))?.preferred ? undefined : hit.lines[0];
  return (
    <li class="box hit">
      <div class="box-header">
        <Icon name="file" />
        <div class="bar grow">
          <a class="name" href={linkTo(hit, firstLine)}>
            <Marked html={hit.path_html} />
          </a>
          {hit.tags?.map((tag) => (
            <span key={tag} class="badge">
              <Icon name="tag" />
              {tag}
            </span>
          ))}
          {hit.locked_by && (
            <span class="badge warning">
              <Icon name="lock" />
              Locked by {hit.locked_by}
            </span>
          )}
          <span class="hit-facts muted small">
            {[...where, hit.author].filter(Boolean).join(' · ')} {hit.time && <Time value={hit.time} />}
          </span>
        </div>
      </div>
      <Lines found={hit} />
    </li>
  );
}

import { useState } from 'preact/hooks';
import type { Topic } from '../../api/topics';

/** The first `count` tokens of a name. */
const start = (name: string, count: number) => name.split('.').slice(0, count).join('.');

interface Props {
  topics: Topic[];
  chosen: string;
  onChoose: (pattern: string) => void;
}

export function Hierarchy({ topics, chosen, onChoose }: Props) {
  const descriptions = new Map(topics.map(({ name, description }) => [name, description]));
  const [first] = useState(() => (matchMedia('(width < 50rem)').matches ? '' : chosen));
  const choice = (pattern: string, text: string) => (
    <button
      key={pattern}
      aria-label={`${text}: ${pattern}`}
      aria-pressed={pattern === chosen}
      title={descriptions.get(pattern)}
      onClick={() => onChoose(pattern)}
    >
      {text}
    </button>
  );
  return (
    <nav class="box topic-tree" aria-label="Topics">
      {[...Map.groupBy(descriptions.keys(), (name) => start(name, 2))].map(([domain, names]) => (
        <details key={domain} open={domain === start(first.replace(/^cairn\.[>*]/, 'cairn.content'), 2)}>
          <summary>
            {domain} <span class="muted small">{names.length}</span>
          </summary>
          <ul>
            <li>{choice(`${domain}.>`, 'All of these')}</li>
            {[...Map.groupBy(names, (name) => start(name, 4))].map(([type, names]) => (
              <li key={type}>
                {choice(`${type}.*`, type.slice(domain.length + 1))}
                <span>{names.map((name) => choice(name, name.slice(type.length + 1)))}</span>
              </li>
            ))}
          </ul>
        </details>
      ))}
    </nav>
  );
}

const examples = [
  ['loan rate', 'Both words, in the name or the text. Capitals and accents make no difference.'],
  ['"loan rate"', 'That phrase'],
  ['mortg* rate', 'Words that start so. The last word needs no star, until you type a space after it.'],
  ['loan -draft', 'Without that word'],
  ['loan OR lease', 'Either word'],
  ['path:rules', 'With that in the path. For a top folder, path:/rules/'],
  ['type:docx', 'With that extension. A minus leaves it out: -type:docx'],
  ['tag:core author:ana', 'With that tag, and last changed by that person'],
  ['after:2026-03-01', 'Last changed since then. There is also before: and date:'],
  ['locked:true', 'Locked by anyone, or with locked:ana by that person'],
  ['repo:rules ref:next', 'In that repository, on that branch or version'],
];

export function Help() {
  return (
    <dl class="search-help">
      {examples.map(([query, meaning]) => (
        <div key={query}>
          <dt>
            <code>{query}</code>
          </dt>
          <dd>{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}

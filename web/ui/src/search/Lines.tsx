import type { Found, Line } from '../api/search';
import { links } from '../routing/routes';
import './lines.css';

/** The address of a file that was found, at a line if its text can be shown. */
export function linkTo(
  found: Pick<Found, 'repo' | 'path' | 'document'> & { ref?: string },
  line?: Line,
): string {
  const [tenant = '', repo = ''] = found.repo.split('/');
  const file = links.place({ tenant, repo, ref: found.ref, path: found.path });
  return line && !found.document ? `${file}#L${line.number}` : file;
}

/** Rebuilds the server's HTML from its text and marks, so that no markup from a file can reach the page. */
export function Marked({ html }: { html: string }) {
  const nodes = new DOMParser().parseFromString(`<body>${html}`, 'text/html').body.childNodes;
  return (
    <>
      {[...nodes].map((node) =>
        node.nodeName === 'MARK' ? <mark>{node.textContent}</mark> : node.textContent,
      )}
    </>
  );
}

export function Lines({ found, target }: { found: Found; target?: string }) {
  return (
    <>
      {found.lines.map((line) => (
        <a
          key={`${line.where ?? ''} ${line.number}`}
          class="found-line"
          href={linkTo(found, line)}
          target={target}
        >
          <span class="found-number muted">{line.number}</span>{' '}
          <pre class="grow">
            <Marked html={line.html} />
          </pre>{' '}
          {line.where && <span class="found-where muted line">{line.where}</span>}
        </a>
      ))}
    </>
  );
}

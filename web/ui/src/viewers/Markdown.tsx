import DOMPurify from 'dompurify';
import { marked } from 'marked';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { fileUrl, type Place } from '../api/files';
import { Notice } from '../components/Notice';
import { formatSize } from '../format';
import { links } from '../routing/routes';
import { resolveAddress, slug, unescaped } from './addresses';
import './markdown.css';

const maxLength = 1 << 20;

// Only what a document needs: nothing that runs, styles, submits, or passes for a part of the UI.
const allowed = {
  ALLOWED_TAGS:
    `a abbr b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img input
    ins kbd li mark ol p pre q s samp small span strong sub summary sup table tbody td tfoot th thead tr u ul`.split(
      /\s+/,
    ),
  ALLOWED_ATTR: 'align alt checked colspan height href open rowspan src start title width'.split(' '),
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  RETURN_DOM_FRAGMENT: true as const,
};

function placeImage(image: HTMLImageElement, place: Place): void {
  const source = image.getAttribute('src') ?? '';
  const target = resolveAddress(source, place.path);
  if (!image.hasAttribute('alt')) image.alt = '';
  image.loading = 'lazy';
  if (target) image.src = fileUrl({ ...place, path: target.path });
  else if (!source.startsWith('data:image/')) {
    // Fetching it would tell another site who reads the document, so it becomes a link.
    const standIn = image.ownerDocument.createElement(image.closest('a') ? 'span' : 'a');
    if (/^(https?:)?\/\//i.test(source)) standIn.setAttribute('href', source);
    standIn.textContent = image.alt || source;
    image.replaceWith(standIn);
  }
}

function placeLink(link: Element, place: Place): void {
  const target = resolveAddress(link.getAttribute('href') ?? '', place.path);
  if (!target) {
    link.setAttribute('target', '_blank');
    link.setAttribute('rel', 'noopener noreferrer');
    return;
  }
  link.setAttribute('href', links.place({ ...place, path: target.path }) + target.hash);
  if (target.hash && target.path === place.path) link.setAttribute('data-section', target.hash);
}

function toHtml(text: string): string {
  try {
    return marked.parse(text, { async: false });
  } catch {
    return '<p>This document is nested too deeply to show. Open it as text instead.</p>';
  }
}

/** The fragment belongs to a document without a window, so it fetches nothing until it is shown. */
function render(text: string, place: Place): DocumentFragment {
  const content = DOMPurify.sanitize(toHtml(text), allowed) ?? new DocumentFragment();
  for (const image of content.querySelectorAll('img')) placeImage(image, place);
  for (const link of content.querySelectorAll('a[href]')) placeLink(link, place);
  for (const box of content.querySelectorAll('input'))
    Object.assign(box, { type: 'checkbox', disabled: true, ariaLabel: 'Done' });
  for (const wide of content.querySelectorAll<HTMLElement>('pre, table')) wide.tabIndex = 0;
  const seen = new Map<string, number>();
  for (const heading of content.querySelectorAll('h1, h2, h3, h4, h5, h6')) {
    const name = slug(heading.textContent);
    const count = seen.get(name) ?? 0;
    seen.set(name, count + 1);
    heading.id = `section-${name}${count ? `-${count}` : ''}`;
  }
  return content;
}

function showSection(hash: string): void {
  const heading = document.getElementById(`section-${unescaped(hash.slice(1)).toLowerCase()}`);
  if (!heading) return;
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  heading.scrollIntoView();
}

function followSection(event: MouseEvent): void {
  const hash = event.target instanceof Element && event.target.closest('a')?.dataset.section;
  if (!hash || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  showSection(hash);
}

/** The document at `place`, rendered. Its relative links and images lead into the same branch or version. */
export function Markdown({ text, place: { tenant, repo, ref, path } }: { text: string; place: Place }) {
  const host = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    host.current?.replaceChildren(render(text.slice(0, maxLength), { tenant, repo, ref, path }));
  }, [text, tenant, repo, ref, path]);
  useLayoutEffect(() => {
    if (location.hash) showSection(location.hash);
  }, []);

  return (
    <>
      <article class="markdown" ref={host} onClick={followSection} />
      {text.length > maxLength && (
        <Notice tone="info">
          The preview ends after {formatSize(maxLength)}. Open the file as text to read the rest.
        </Notice>
      )}
    </>
  );
}

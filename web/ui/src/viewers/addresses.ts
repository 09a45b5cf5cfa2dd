import { encodePath } from '../paths';

/** Where an address in the document at `from` leads in its repository or archive. Undefined if it leads outside. */
export function resolveAddress(address: string, from: string): { path: string; hash: string } | undefined {
  const document = new URL(`https://repository.invalid/${encodePath(from)}`);
  const url = URL.canParse(address, document) ? new URL(address, document) : undefined;
  if (url?.origin !== document.origin) return undefined;
  const path = url.pathname.split('/').filter(Boolean).map(unescaped).join('/');
  // An escaped slash hides ".." from the parser.
  return path.split('/').includes('..') ? undefined : { path, hash: url.hash };
}

/** A stray percent sign stands for itself. */
export function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The name by which a link finds a heading, as on GitHub. */
export const slug = (heading: string) =>
  heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');

import { diffArrays } from 'diff';

/** A tag or a run of text, with the layout and comments before it. */
interface Token {
  /** Absent for text and for the tag after it, where white space would be content. */
  lead?: string;
  source: string;
  /** The same for every way of writing the same thing. */
  meaning: string;
}

const pieces = /<!--[^]*?-->|<\?[^]*?\?>|<!\[CDATA\[[^]*?\]\]>|<(?:[^>"']|"[^"]*"|'[^']*')*>|[^<]+/g;
const attribute = /([^\s=<]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const entities: Record<string, string> = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

const unescaped = (text: string) =>
  text.replace(/&(?:#(x?[\da-f]+)|(\w+));/gi, (whole, code?: string, name?: string) =>
    code
      ? String.fromCodePoint(Math.min(Number(`0${code}`) || 0, 0x10ffff))
      : (entities[name ?? ''] ?? whole),
  );

function meaningOfTag(tag: string): string {
  const attributes = Array.from(tag.matchAll(attribute), ([, name, double, single]) =>
    JSON.stringify([name, unescaped(double ?? single ?? '')]),
  );
  return [/^<\/?[^\s/>]+/.exec(tag)?.[0], ...attributes.sort(), tag.endsWith('/>')].join(' ');
}

function tokenize(xml: string): { tokens: Token[]; end: string } {
  const tokens: Token[] = [];
  let lead = '';
  let text: Token | undefined;
  for (const [piece] of xml.matchAll(pieces)) {
    const isRemark = /^<(!--|\?|!DOCTYPE)/.test(piece);
    const isData = piece.startsWith('<![CDATA[');
    if (!text && (isRemark || /^[ \t\n]+$/.test(piece))) lead += piece;
    else if (isRemark || isData || !piece.startsWith('<')) {
      if (!text) tokens.push((text = { source: lead, meaning: 'text ' }));
      text.source += piece;
      if (!isRemark) text.meaning += isData ? piece.slice(9, -3) : unescaped(piece);
      lead = '';
    } else {
      tokens.push({ lead: text ? undefined : lead, source: piece, meaning: meaningOfTag(piece) });
      [lead, text] = ['', undefined];
    }
  }
  return { tokens, end: lead };
}

/**
 * Gives the content of `edited`, written as `original` is wherever the two agree. The diagram libraries write a
 * whole file in their own layout and without its comments, which would bury each change in the history.
 */
export function respell(original: string, edited: string): string {
  const [old, fresh] = [tokenize(original), tokenize(edited)];
  const meanings = ({ tokens }: typeof old) => tokens.map(({ meaning }) => meaning);
  const runs = diffArrays(meanings(old), meanings(fresh), { timeout: 1000 }) ?? [
    { removed: true, added: false, count: old.tokens.length },
    { removed: false, added: true, count: fresh.tokens.length },
  ];

  let result = '';
  /** The leads of removed tokens. Those that replace them take them over, and no comment is lost. */
  let spare: string[] = [];
  const remarks = () => {
    const kept = spare.map((lead) => lead.trimEnd()).join('');
    spare = [];
    return kept;
  };
  let [oldAt, freshAt] = [0, 0];
  for (const { added, removed, count } of runs) {
    const were = added ? [] : old.tokens.slice(oldAt, (oldAt += count));
    if (removed) {
      spare.push(...were.flatMap(({ lead }) => lead ?? []));
      continue;
    }
    for (const [at, token] of fresh.tokens.slice(freshAt, (freshAt += count)).entries()) {
      const was = were[at];
      if (token.lead === undefined) spare.push(...(was?.lead ? [was.lead] : []));
      else result += was ? remarks() + (was.lead ?? '') : (spare.shift() ?? token.lead);
      result += (was ?? token).source;
    }
  }
  return result + remarks() + old.end;
}

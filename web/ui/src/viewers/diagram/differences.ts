/** What each element with an id says, leaving out the elements inside it that have their own. */
function contents(xml: string): Map<string, string> {
  const all = new Map<string, string>();
  const describe = (element: Element): string => {
    const attributes = Array.from(element.attributes, ({ localName, value }) => `${localName}=${value}`);
    const parts = Array.from(element.children)
      .filter((child) => !child.id && !['incoming', 'outgoing'].includes(child.localName))
      .map(describe);
    const text = element.childElementCount === 0 ? element.textContent.trim() : '';
    return JSON.stringify([element.localName, attributes.sort(), text]) + parts.join('');
  };
  for (const element of new DOMParser().parseFromString(xml, 'application/xml').querySelectorAll('[id]'))
    all.set(element.id, describe(element));
  return all;
}

/** The ids of the elements that `other` lacks or has otherwise. Moving a shape is not a difference. */
export function differingIds(xml: string, other: string): string[] {
  const theirs = contents(other);
  return [...contents(xml)].flatMap(([id, content]) => (theirs.get(id) === content ? [] : id));
}

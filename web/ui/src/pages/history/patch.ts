export interface PatchLine {
  kind: 'hunk' | 'same' | 'added' | 'removed' | 'note';
  text: string;
  oldNumber?: number;
  newNumber?: number;
}

/** Numbers the lines of one file's unified patch. Whatever precedes the first hunk is dropped. */
export function parsePatch(patch: string): PatchLine[] {
  const lines: PatchLine[] = [];
  let oldNumber = 0;
  let newNumber = 0;
  for (const line of patch.split('\n')) {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line);
    const text = line.slice(1);
    if (hunk) {
      oldNumber = Number(hunk[1]);
      newNumber = Number(hunk[2]);
      lines.push({ kind: 'hunk', text: line });
    } else if (lines.length === 0) continue;
    else if (line.startsWith('+')) lines.push({ kind: 'added', text, newNumber: newNumber++ });
    else if (line.startsWith('-')) lines.push({ kind: 'removed', text, oldNumber: oldNumber++ });
    else if (line.startsWith(' '))
      lines.push({ kind: 'same', text, oldNumber: oldNumber++, newNumber: newNumber++ });
    else if (line.startsWith('\\')) lines.push({ kind: 'note', text: text.trim() });
  }
  return lines;
}

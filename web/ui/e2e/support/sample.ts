import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A file of the sample project. */
export const sample = (path: string) =>
  readFileSync(join(import.meta.dirname, '../../../sample/files', path));

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Builds the binary for the run, unless CAIRN_BIN names one. Returns the clean-up. */
export default function build(): (() => void) | undefined {
  if (process.env.CAIRN_BIN) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'cairn-bin-'));
  process.env.CAIRN_BIN = join(folder, 'cairn');
  execFileSync('go', ['build', '-o', process.env.CAIRN_BIN, './cmd/cairn'], {
    cwd: join(import.meta.dirname, '../../../..'),
    stdio: 'inherit',
  });
  return () => rmSync(folder, { recursive: true });
}

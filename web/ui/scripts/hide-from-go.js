// Some npm packages ship Go files. A go.mod makes node_modules a module of its own, which `./...` skips.
import { writeFileSync } from 'node:fs';

writeFileSync(new URL('../node_modules/go.mod', import.meta.url), 'module node_modules\n');

import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Lock } from '../api/locks';
import { childOf, covers } from '../paths';
import { guards, locksByEntry } from './describe';

const name = fc.constantFrom('a', 'ab', 'é', 'e\u0301');
const path = fc.array(name, { maxLength: 3 }).map((names) => names.join('/'));
const lock = fc
  .record({ path, shallow: fc.boolean() })
  .map((part): Lock => ({ ...part, ref: 'main', owner: 'ana', hold: '', since: '' }));

test('an entry gets every lock that guards it or lies in it', () => {
  fc.assert(
    fc.property(fc.array(lock), path, name, (locks, folder, entry) => {
      const at = childOf(folder, entry);
      const wanted = locks.filter((one) => guards(one, at) || covers(at, one.path));
      expect(new Set(locksByEntry(locks, folder)(entry))).toEqual(new Set(wanted));
    }),
  );
});

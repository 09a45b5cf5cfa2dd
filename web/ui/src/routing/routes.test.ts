import fc from 'fast-check';
import { expect, test } from 'vitest';
import { links, parseRoute } from './routes';

const subPath = new URL('https://example.com/assets/');

test('a link to any place leads back to it, also under a sub-path', () => {
  const name = fc
    .string({
      unit: fc.constantFrom('a', '%', '%3A', '%2e', ':', '+', ' ', '#', '?', '.', '&', '\\', '期'),
      minLength: 1,
    })
    .filter((text) => text !== '.' && text !== '..');
  const path = fc.array(name, { maxLength: 3 }).map((segments) => segments.join('/'));
  const place = fc.record({ tenant: name, repo: name, path, ref: path.map((text) => text || undefined) });
  fc.assert(
    fc.property(place, fc.constantFrom(subPath, new URL('http://host:8080/')), (place, base) => {
      expect(parseRoute(new URL(links.place(place), base), base)).toEqual({
        page: 'repo',
        place,
        params: {},
      });
    }),
  );
});

const search = { q: 'a+b #c ', repo: 't/r', ref: 'x&y', filters: ['type:md', 'path:"/a b/"'], page: 3 };

test.each([
  ['/assets', { page: 'home' }],
  ['welcome#abc', { page: 'welcome', token: 'abc' }],
  [links.search(search), { page: 'search', search }],
  ['search?page=-1&filter=', { page: 'search', search: { q: '', filters: [], page: 1 } }],
  [links.tenant('my team'), { page: 'tenant', tenant: 'my team' }],
  ['ui/t/r/a%m', { page: 'missing' }],
  ['api/v1/session', { page: 'missing' }],
  ['/account', { page: 'missing' }],
  ['https://example.org/assets/account', { page: 'missing' }],
])('%s is %j', (address, route) => {
  expect(parseRoute(new URL(address, subPath), subPath)).toEqual(route);
});

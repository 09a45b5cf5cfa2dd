import { expect } from '@playwright/test';
import { isPolicyViolation, test } from './support/fixtures';

test('the page refuses inline script and style, and every other test would notice', async ({
  browser,
  nodes,
}) => {
  const page = await browser.newPage();
  const violations: string[] = [];
  page.on('console', (message) => isPolicyViolation(message) && violations.push(message.text()));
  const policies = [await page.goto(nodes.a), await page.reload()].map(
    (r) => r?.headers()['content-security-policy'],
  );
  expect(policies[0]).not.toBe(policies[1]);
  expect(policies[0]?.replace("style-src-attr 'unsafe-inline'", '')).not.toContain('unsafe');

  await page.evaluate(() => {
    const add = (tag: string, textContent: string) =>
      document.head.append(Object.assign(document.createElement(tag), { textContent }));
    add('script', 'document.body.remove()');
    add('style', 'body { display: none }');
  });
  await expect.poll(() => violations).toHaveLength(2);
  await expect(page.getByLabel('User name')).toBeVisible();
  await page.close();
});

test('assets come compressed, with the licence of each package in them', async ({ nodes, request }) => {
  const packed = await request.get(`${nodes.a}assets/licenses.txt`);
  const plain = await request.get(`${nodes.a}assets/licenses.txt`, {
    headers: { 'Accept-Encoding': 'gzip;q=0' },
  });
  expect([packed, plain].map((answer) => answer.headers()['content-encoding'])).toEqual(['gzip', undefined]);
  const text = await packed.text();
  expect(await plain.text()).toBe(text);
  for (const name of ['bpmn-js', 'dmn-js', 'bpmn-font', 'fflate', 'preact'])
    expect(text).toContain(`## ${name} - `);
  expect(text).toContain('the watermark must stay fully visible');
});

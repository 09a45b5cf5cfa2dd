import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/fixtures';
import { sample } from './support/sample';
import { button, link } from './support/ui';

const picture = sample('images/rates-by-grade.png');
const image = (page: Page, name: string) => page.getByRole('img', { name });

/** A second of silence. */
function wave(): Buffer {
  const header = Buffer.from(
    'RIFF____WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x40\x1f\0\0',
    'latin1',
  );
  header.writeUint32LE(8036, 4);
  return Buffer.concat([header, Buffer.alloc(8000, 128)]);
}

/** A short film, made by the browser. */
async function film(page: Page): Promise<Buffer> {
  const bytes = await page.evaluate(async () => {
    const canvas = document.body.appendChild(document.createElement('canvas'));
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm' });
    const painting = setInterval(() => canvas.getContext('2d')?.fillRect(0, 0, 9, 9), 20);
    const parts: Blob[] = [];
    recorder.ondataavailable = ({ data }) => {
      if (parts.push(data) === 3) recorder.stop();
    };
    recorder.start(100);
    await new Promise((resolve) => (recorder.onstop = resolve));
    clearInterval(painting);
    return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
  });
  return Buffer.from(bytes);
}

test('a preview follows typing, and its links and images stay in the branch', async ({ repo, ben }) => {
  await repo.create({
    'docs/guide.md': '![Chart](../a%20%231/c.png) [Next](next.md#part-two)\n\n- [x] read\n',
  });
  await repo.call('POST', 'branches', { name: 'draft', from: 'main' });
  await repo.call('POST', 'commits?ref=draft', {
    changes: [
      { op: 'put', path: 'a #1/c.png', content_base64: picture.toString('base64') },
      { op: 'put', path: 'docs/next.md', content: '# Part two\n' },
    ],
  });
  await ben.goto(`${repo.page('docs/guide.md')}?ref=draft`);
  await ben.locator('.cm-content[contenteditable=true]').press('Control+End');
  await ben.keyboard.type('\n# Typed');
  await button(ben, 'Preview').click();
  await expect(ben.getByRole('heading', { name: 'Typed' })).toBeVisible();
  await expect(image(ben, 'Chart')).toHaveJSProperty('naturalWidth', 1440);
  await expectAccessible(ben);
  await link(ben, 'Next').click();
  await expect(ben).toHaveURL(/docs\/next\.md\?ref=draft#part-two$/);
});

test('a document can run nothing, fetch nothing from elsewhere, and pass for no part of the page', async ({
  repo,
  ana,
  browser,
  nodes,
}) => {
  const readme = `<script>document.title = 'ran'</script><img src="missing.png" onerror="document.title = 'ran'">
<form action="api/v1/session"><input name="password" type="password"><button>Sign in</button></form>
<p class="notice" id="app" style="position: fixed">Plain</p><iframe src="./"></iframe>

[Run](javascript:alert(1)) ![Badge](https://example.com/badge.svg) [Down](#the-end)

${'Filler\n\n'.repeat(100)}## The end`;
  await repo.create({ 'README.md': readme });
  // The preview must hold without the policy behind it.
  const page = await browser.newPage({
    baseURL: nodes.a,
    bypassCSP: true,
    storageState: await ana.context().storageState(),
  });
  await page.goto(repo.page());
  const document = page.locator('.markdown');
  await expect(link(document, 'Badge')).toHaveAttribute('rel', 'noopener noreferrer');
  await expect(document.getByText('Run')).not.toHaveAttribute('href');
  await expect(
    document.locator('script, form, button, iframe, input:enabled, [onerror], [style], [class], #app'),
  ).toHaveCount(0);
  await link(document, 'Down').click();
  await expect(page.getByRole('heading', { name: 'The end' })).toBeInViewport();
  await expect(page).not.toHaveTitle('ran');
  await page.close();
});

test('pictures, sound, film and PDF are shown, and a damaged one says what to do', async ({ repo, ben }) => {
  await repo.create({
    'a.PNG': picture,
    'a.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"><style>*{fill:red}</style></svg>',
    'a.wav': wave(),
    'a.webm': await film(ben),
    'a.pdf': sample('documents/leaflet.pdf'),
    'bad.png': 'no picture',
    'bad.mp4': 'no film',
  });
  await ben.goto(repo.page('a.PNG'));
  await expect(ben.getByText('1440 × 560')).toBeVisible();
  await expectAccessible(ben);
  await ben.goto(repo.page('a.svg'));
  await expect(image(ben, 'a.svg')).toHaveJSProperty('naturalWidth', 7);
  await ben.goto(repo.page('a.wav'));
  await expect(ben.locator('audio')).toHaveJSProperty('duration', 1);
  await ben.goto(repo.page('a.webm'));
  await expect(ben.locator('video')).toHaveJSProperty('videoWidth', 300);
  await ben.goto(repo.page('a.pdf'));
  await expect(ben.locator('iframe[title="a.pdf"]')).toBeVisible();
  await expect
    .poll(() =>
      ben
        .frames()
        .at(1)
        ?.evaluate(() => document.contentType),
    )
    .toBe('application/pdf');
  for (const name of ['bad.png', 'bad.mp4']) {
    await ben.goto(repo.page(name));
    await expect(link(ben, 'Download it')).toBeVisible();
  }
});

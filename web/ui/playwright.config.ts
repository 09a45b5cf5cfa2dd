import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from '@playwright/test';

function findChromium(): string {
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)));
  const found = process.env.CAIRN_CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!found) throw new Error('The browser tests need Chromium. Put it on PATH, or set CAIRN_CHROMIUM.');
  return found;
}

/** Chromium reads only the last such list, so this one repeats Playwright's. */
const featuresOff = [
  'AimEnabled',
  'AvoidCorsURLLoaderRestartOnRedirect',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'LensOverlay',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
  'SuppressFullscreenFromUnfocusedView',
  'ThirdPartyStoragePartitioning',
  // Each new window would load two pages for an address bar that nobody sees.
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxPopup',
];

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './e2e/support/build.ts',
  forbidOnly: true,
  workers: 2,
  timeout: 60_000,
  expect: { timeout: 10_000 },
  reporter: 'list',
  use: {
    actionTimeout: 10_000,
    launchOptions: {
      executablePath: findChromium(),
      args: [
        '--disable-quic',
        '--no-proxy-server',
        `--disable-features=${featuresOff.join()}`,
        // This name is no secure context, unlike 127.0.0.1, so it stands for plain http from another host.
        '--host-resolver-rules=MAP cairn.test 127.0.0.1',
      ],
    },
  },
});

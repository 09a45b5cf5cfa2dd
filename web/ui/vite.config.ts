import { defineConfig } from 'vitest/config';
import { licenseFile, licensePlugins } from './scripts/licenses.js';

const licenses = licensePlugins();

export default defineConfig({
  base: './',
  plugins: [licenses.page],
  worker: { plugins: () => [licenses.worker] },
  build: {
    chunkSizeWarningLimit: 600,
    license: { fileName: licenseFile },
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      output: {
        // Languages import only this chunk, so a change to the UI leaves their committed files alone.
        codeSplitting: {
          groups: [
            { name: 'codemirror', test: /@codemirror[\\/](state|view|language|commands|search)[\\/]/ },
          ],
        },
      },
    },
  },
  test: { include: ['src/**/*.test.ts'], setupFiles: ['vitest.setup.ts'] },
});

import { defineConfig } from 'vitest/config';

export default defineConfig({
  base: './',
  build: {
    license: { fileName: 'assets/licenses.txt' },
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

import { defineConfig, type Plugin } from 'vitest/config';
import { licenseFile, licensePlugins } from './scripts/licenses.js';

const licenses = licensePlugins();

/** The diagrams' menus use an older Preact. npm puts their `htm` beside ours, whose elements that one cannot draw. */
const diagramMenus: Plugin = {
  name: 'diagram-menus',
  enforce: 'pre',
  resolveId: {
    filter: { id: /^preact$/ },
    async handler(id, importer) {
      if (!importer?.includes('/node_modules/htm/')) return null;
      return this.resolve(id, (await this.resolve('@bpmn-io/diagram-js-ui', importer))?.id);
    },
  },
};

export default defineConfig({
  base: './',
  plugins: [licenses.page, diagramMenus],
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

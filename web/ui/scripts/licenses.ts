import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

export const licenseFile = 'assets/licenses.txt';

/** bpmn-js and dmn-js carry these fonts without their licence. */
const fonts = ['bpmn-font', 'dmn-font'].map((name) => join(import.meta.dirname, '../node_modules', name));

function entryFor(folder: string): { heading: string; text: string } {
  const read = (name: string) => readFileSync(join(folder, name), 'utf8');
  const { name, version, license } = JSON.parse(read('package.json')) as Record<string, string>;
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${folder} has no licence file. Find its terms before it is bundled.`);
  return { heading: `## ${String(name)} - ${String(version)} (${String(license)})`, text: read(file).trim() };
}

/** Vite lists the licences of the page's own scripts. These two add those of workers and fonts. */
export function licensePlugins(): { worker: Plugin; page: Plugin } {
  const folders = new Set(fonts);
  return {
    worker: {
      name: 'note-licenses',
      moduleParsed({ id }) {
        const folder = /^[^\0].*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0];
        if (folder) folders.add(folder);
      },
    },
    page: {
      name: 'add-licenses',
      generateBundle: {
        order: 'post',
        handler(_, bundle) {
          const list = bundle[licenseFile];
          if (list?.type !== 'asset') throw new Error(`Vite wrote no ${licenseFile}.`);
          const listed = Buffer.from(list.source).toString();
          const missing = [...folders]
            .sort()
            .map(entryFor)
            .filter(({ heading }) => !listed.includes(heading));
          list.source = listed + missing.map(({ heading, text }) => `\n${heading}\n\n${text}\n`).join('');
        },
      },
    },
  };
}

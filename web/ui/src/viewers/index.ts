/** Which view suits a file. This module is tiny, and each view is loaded on demand. */

import type { ComponentType } from 'preact';
import type { Place } from '../api/files';
import type { TextChange } from '../textChanges';

/** A view of the editor's document. After `onEdit`, it expects the changed text in the next render. */
export interface TextViewProps {
  /** With "\n" line ends and no BOM. */
  text: string;
  place: Place;
  readOnly: boolean;
  /** Another version of the text. A view may mark where this one differs from it. */
  other?: string;
  /** Keystrokes in quick succession are undone together. Any other edit is a step of its own. */
  onEdit: (changes: TextChange[], typed?: boolean) => void;
  onUndo: () => void;
  onRedo: () => void;
}

export interface TextView {
  label: string;
  /** How to begin an edit. */
  hint?: string;
  /** The file opens in this view rather than as text. */
  preferred: boolean;
  load: () => Promise<ComponentType<TextViewProps>>;
}

export interface FileViewProps {
  /** Where the bytes of one version are. */
  url: string;
  name: string;
  size: number;
}

export interface FileView {
  load: () => Promise<ComponentType<FileViewProps>>;
}

const extensions = {
  markdown: /\.(md|markdown)$/i,
  svg: /\.svg$/i,
  csv: /\.(csv|tsv)$/i,
  bpmn: /\.(bpmn2?|bpmn20\.xml)$/i,
  dmn: /\.dmn$/i,
  image: /\.(a?png|jpe?g|gif|webp|avif|bmp|ico)$/i,
  pdf: /\.pdf$/i,
  audio: /\.(mp3|wav|og[ga]|opus|flac|m4a|aac)$/i,
  video: /\.(mp4|m4v|webm|ogv|mov)$/i,
  xlsx: /\.xls[xm]$/i,
};

export type Kind = keyof typeof extensions;

export const kindOf = (name: string) =>
  (Object.keys(extensions) as Kind[]).find((kind) => extensions[kind].test(name));

const inText = 'Edit it in Text';
const inPlace = 'Click to edit';

const textViews: Partial<Record<Kind, TextView>> = {
  markdown: {
    label: 'Preview',
    hint: inText,
    preferred: false,
    load: async () => (await import('./Markdown')).Markdown,
  },
  svg: {
    label: 'Picture',
    hint: inText,
    preferred: true,
    load: async () => (await import('./Media')).Drawing,
  },
  csv: { label: 'Table', preferred: true, load: async () => (await import('./table/CsvView')).CsvView },
  bpmn: {
    label: 'Diagram',
    hint: inPlace,
    preferred: true,
    load: async () => (await import('./diagram/Bpmn')).Bpmn,
  },
  dmn: {
    label: 'Diagram',
    hint: inPlace,
    preferred: true,
    load: async () => (await import('./diagram/Dmn')).Dmn,
  },
};

const fileViews: Partial<Record<Kind, FileView>> = {
  image: { load: async () => (await import('./Media')).Picture },
  pdf: { load: async () => (await import('./Media')).Pdf },
  audio: { load: async () => (await import('./Media')).Player },
  video: { load: async () => (await import('./Media')).Player },
  xlsx: { load: async () => (await import('./table/XlsxView')).XlsxView },
};

export function textViewFor(name: string): TextView | undefined {
  const kind = kindOf(name);
  return kind && textViews[kind];
}

export function fileViewFor(name: string): FileView | undefined {
  const kind = kindOf(name);
  return kind && fileViews[kind];
}

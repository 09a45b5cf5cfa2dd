import { apiUrl, call, getList, route } from './http';

/** The name is empty for a tenant without a style. */
export interface Manifest {
  name: string;
  light_hash: string;
  dark_hash: string;
  /** Each image's file, by its name. */
  images: Record<string, string>;
}

export interface Style extends Manifest {
  id: string;
  cell: string;
  revision: number;
}

export type Theme = Partial<Record<'primary' | 'accent' | 'header' | 'background' | 'text' | 'font', string>>;

export const slots = ['light', 'dark'] as const;
export type Slot = (typeof slots)[number];

export type Source = Record<`${Slot}_theme`, Theme> & Record<`${Slot}_css`, string>;

export type ImageDraft = { file: string } | { content_base64: string };

export interface Draft extends Source {
  images?: Record<string, ImageDraft>;
  /** The only one to replace. With 0, the name must be new. */
  revision?: number;
}

export interface StyleChoice {
  style: string;
  styles_from: Record<string, string>;
}

/** With a tenant, that tenant's cell answers, and its own come first. */
export const listStyles = (tenant?: string) => getList<Style>('styles', 'styles', { tenant });

export const getStyle = (name: string) => call<Style & Source>('GET', route`styles/${name}`);

/** A change goes to the cell that keeps the style. */
type Kept = Pick<Style, 'name'> & { cell?: string };

export const saveStyle = ({ name, cell }: Kept, draft: Draft) =>
  call<Style>('PUT', route`styles/${name}`, { json: draft, cell });

export const renameStyle = ({ name, cell }: Kept, to: string) =>
  call<Style>('PATCH', route`styles/${name}`, { json: { name: to }, cell });

export const deleteStyle = ({ name, cell }: Kept) => call('DELETE', route`styles/${name}`, { cell });

export const previewStyle = (draft: Draft) =>
  call<Record<Slot, string>>('POST', 'style-previews', { json: draft });

export const styleFileUrl = (name: string, file: string) => apiUrl(route`styles/${name}/${file}`);

export const getManifest = (tenant: string) => call<Manifest>('GET', route`tenants/${tenant}/style`);

export const wornFileUrl = (tenant: string, file: string) => apiUrl(route`tenants/${tenant}/style/${file}`);

export const getStyleChoice = (tenant: string) => call<StyleChoice>('GET', route`tenants/${tenant}`);

export const chooseStyles = (tenant: string, choice: Partial<StyleChoice>) =>
  call('PATCH', route`tenants/${tenant}`, { json: choice });

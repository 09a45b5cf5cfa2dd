import { useState } from 'preact/hooks';
import { toApiError } from '../api/error';
import { type ImageDraft, previewStyle, type Style, styleFileUrl } from '../api/styles';
import { Field } from '../components/Form';
import { Failure } from '../components/Notice';

export type Pictures = Record<string, { draft: ImageDraft; url: string }>;

export const storedPictures = ({ name, images }: Style): Pictures =>
  Object.fromEntries(
    Object.entries(images).map(([image, file]) => [
      image,
      { draft: { file }, url: styleFileUrl(name, file) },
    ]),
  );

/** Past this, a file is not even read. The server has the exact limit. */
const absurdBytes = 8 << 20;

async function read(name: string, file: File): Promise<Pictures[string]> {
  if (file.size > absurdBytes) throw new Error(`${file.name} is far too large. An image may have 512 KiB.`);
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  const draft = { content_base64: url.split(',')[1] ?? '' };
  await previewStyle({
    light_theme: {},
    light_css: '',
    dark_theme: {},
    dark_css: '',
    images: { [name]: draft },
  });
  return { draft, url };
}

export function Images({ pictures, onChange }: { pictures: Pictures; onChange: (next: Pictures) => void }) {
  const [name, setName] = useState('logo');
  const [error, setError] = useState<Error>();

  async function add(input: HTMLInputElement) {
    const file = input.files?.[0];
    if (!file) return;
    try {
      onChange({ ...pictures, [name]: await read(name, file) });
      setError(undefined);
    } catch (refusal) {
      setError(refusal instanceof Error ? refusal : toApiError(refusal));
    }
    input.value = '';
  }

  const without = (gone: string) =>
    Object.fromEntries(Object.entries(pictures).filter(([one]) => one !== gone));
  return (
    <>
      <div class="pair">
        <Field
          label="Image name"
          value={name}
          onInput={({ currentTarget }) => setName(currentTarget.value)}
          hint="“logo” goes in the header, and “icon” in the browser’s tab."
        />
        <Field
          label="Add or replace that image"
          type="file"
          accept=".png,.jpg,.jpeg,.gif,.webp,.svg"
          onChange={({ currentTarget }) => void add(currentTarget)}
          hint="PNG, JPEG, GIF, WebP or SVG, up to 512 KiB."
        />
      </div>
      <Failure error={error} />
      {Object.keys(pictures).length > 0 && (
        <ul class="box style-images" aria-label="Images">
          {Object.entries(pictures).map(([one, { url }]) => (
            <li key={one} class="row">
              <img src={url} alt="" />
              <code class="grow">var(--image-{one})</code>
              <button type="button" aria-label={`Remove ${one}`} onClick={() => onChange(without(one))}>
                Remove
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { Blank } from '../components/Blank';
import { formatSize } from '../format';
import { baseName } from '../paths';
import { type FileViewProps, kindOf, type TextViewProps } from '.';
import './media.css';

function Unshown({
  url,
  name,
  title,
  advice,
}: {
  url: string;
  name: string;
  title: string;
  advice?: string;
}) {
  return (
    <Blank icon="binary" title={title}>
      <p>
        {advice}{' '}
        <a href={url} download={name} target="_blank">
          Download it
        </a>{' '}
        to open it in another program.
      </p>
    </Blank>
  );
}

export function Picture({ url, name, size }: Omit<FileViewProps, 'size'> & { size?: number }) {
  const [failed, setFailed] = useState<string>();
  const [pixels, setPixels] = useState('');
  if (failed === url) {
    const advice = kindOf(name) === 'svg' ? 'Look for a mistake in its text.' : 'It may be damaged.';
    return <Unshown url={url} name={name} title="This picture cannot be shown" advice={advice} />;
  }
  return (
    <figure class="media">
      <div class="chequered">
        <img
          src={url}
          alt={name}
          onLoad={({ currentTarget: image }) => setPixels(`${image.naturalWidth} × ${image.naturalHeight}`)}
          onError={() => setFailed(url)}
        />
      </div>
      <figcaption class="muted small">
        {[pixels, size && formatSize(size)].filter(Boolean).join(' · ')}
      </figcaption>
    </figure>
  );
}

/** An SVG as it is being typed. As an image, it can run no script and fetch nothing. */
export function Drawing({ text, place }: TextViewProps) {
  // Unlike a blob's address, this one has no origin even if it is opened in a tab of its own.
  const url = useMemo(() => `data:image/svg+xml,${encodeURIComponent(text.toWellFormed())}`, [text]);
  return <Picture url={url} name={baseName(place.path)} />;
}

export function Player({ url, name }: FileViewProps) {
  const [failed, setFailed] = useState(false);
  useLayoutEffect(() => setFailed(false), [url]);
  if (failed) return <Unshown url={url} name={name} title="This browser cannot play this file" />;
  const Element = kindOf(name) === 'audio' ? 'audio' : 'video';
  return (
    <div class="media">
      <Element src={url} aria-label={name} controls preload="metadata" onError={() => setFailed(true)} />
    </div>
  );
}

export function Pdf({ url, name }: FileViewProps) {
  if (!navigator.pdfViewerEnabled)
    return <Unshown url={url} name={name} title="This browser does not show a PDF inside a page" />;
  // A new frame for each version, since a changed address would add a step to the Back button.
  return <iframe key={url} class="pdf" src={`${url}#navpanes=0`} title={name} />;
}

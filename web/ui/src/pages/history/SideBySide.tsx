import { useCallback } from 'preact/hooks';
import { fileUrl, type Place, stat } from '../../api/files';
import { Loaded } from '../../components/Loaded';
import { useLoad } from '../../state/useLoad';
import { fileViewFor, textViewFor } from '../../viewers';
import { type DiffProps, incomparable, readLines } from './sides';

const ignore = () => undefined;

async function preview(place: Place, beside?: Place) {
  const [asText, asFile] = [textViewFor(place.path), fileViewFor(place.path)];
  if (asText) {
    const [View, text, other] = await Promise.all([asText.load(), readLines(place), readLines(beside)]);
    return (
      <View
        text={text}
        other={other}
        place={place}
        readOnly
        onEdit={ignore}
        onUndo={ignore}
        onRedo={ignore}
      />
    );
  }
  if (!asFile) throw incomparable('This version is another kind of file.');
  const [View, { name, size }] = await Promise.all([asFile.load(), stat(place)]);
  return <View url={fileUrl(place)} name={name} size={size} />;
}

function Preview({ place, beside, caption }: { place: Place; beside?: Place; caption: string }) {
  return (
    <div role="group" aria-label={caption}>
      <p class={`side-caption ${caption.toLowerCase()}`}>{caption}</p>
      <Loaded from={useLoad(useCallback(() => preview(place, beside), [place, beside]))}>
        {(shown) => shown}
      </Loaded>
    </div>
  );
}

export function SideBySide({ sides: [before, after] }: DiffProps) {
  return (
    <div class="side-by-side">
      {before && <Preview place={before} beside={after} caption="Before" />}
      {after && <Preview place={after} beside={before} caption="After" />}
    </div>
  );
}

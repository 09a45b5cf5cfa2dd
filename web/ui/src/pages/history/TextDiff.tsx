import { createPatch } from 'diff';
import { useCallback, useMemo, useState } from 'preact/hooks';
import { Loaded } from '../../components/Loaded';
import { useLoad } from '../../state/useLoad';
import { parsePatch, type PatchLine } from './patch';
import { type DiffProps, incomparable, readText } from './sides';
import { markWords, type Stretch } from './words';

const linesAtOnce = 500;

/** The server sends no patch for a large file, nor for one whose old name only the history knows. */
async function patchOf({ file, sides }: DiffProps): Promise<string> {
  if (file.patch) return file.patch;
  const [before = '', after = ''] = await Promise.all(sides.map(readText));
  const patch = createPatch('', before, after, '', '', { context: 3, timeout: 2000 });
  if (patch === undefined) throw incomparable('These versions differ too much to compare here.');
  return patch;
}

export function TextDiff(props: DiffProps) {
  if (props.file.omitted !== 'binary') return <Patch {...props} />;
  return (
    <p class="excerpt muted">
      This kind of file cannot be compared here. Open each version by the links above.
    </p>
  );
}

function Patch({ file, sides }: DiffProps) {
  const lines = useLoad(useCallback(async () => parsePatch(await patchOf({ file, sides })), [file, sides]));
  return <Loaded from={lines}>{(all) => <Lines all={all} />}</Loaded>;
}

function Lines({ all }: { all: PatchLine[] }) {
  const [count, setCount] = useState(linesAtOnce);
  const marks = useMemo(() => markWords(all), [all]);
  if (all.length === 0) return <p class="excerpt muted">No text differs. At most, the encoding does.</p>;
  return (
    <>
      <table class="text-diff">
        <tbody>
          {all.slice(0, count).map((line, index) =>
            line.kind === 'hunk' ? (
              index > 0 && (
                <tr key={index} class="hunk">
                  <td colSpan={3}>⋯</td>
                </tr>
              )
            ) : (
              <tr key={index} class={line.kind}>
                <td>{line.oldNumber}</td>
                <td>{line.newNumber}</td>
                <td>
                  {marks.get(line)?.map((stretch) => mark(line, stretch)) ?? line.text.replace(/\r$/, '')}
                </td>
              </tr>
            ),
          )}
        </tbody>
      </table>
      {count < all.length && <button onClick={() => setCount(count * 3)}>Show more lines</button>}
    </>
  );
}

/** A carriage return is shown only where it is the change. */
function mark({ kind }: PatchLine, { text, changed }: Stretch) {
  const shown = text.replace(/\r$/, text === '\r' && changed ? '␍' : '');
  if (!changed) return shown;
  return kind === 'added' ? <ins>{shown}</ins> : <del>{shown}</del>;
}

import { createPatch } from 'diff';
import { useCallback, useContext, useMemo, useState } from 'preact/hooks';
import { Loaded } from '../../components/Loaded';
import { useLoad } from '../../state/useLoad';
import { MarginContext } from './margin';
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
  const margin = useContext(MarginContext);
  if (props.file.omitted !== 'binary') return <Patch {...props} />;
  return (
    <>
      {margin?.rest(props.file.path)}
      <p class="excerpt muted">
        This kind of file cannot be compared here. Open each version by the links above.
      </p>
    </>
  );
}

function Patch({ file, sides }: DiffProps) {
  const margin = useContext(MarginContext);
  const lines = useLoad(useCallback(async () => parsePatch(await patchOf({ file, sides })), [file, sides]));
  return (
    <>
      {lines.error && !lines.data && margin?.rest(file.path)}
      <Loaded from={lines}>{(all) => <Lines all={all} path={file.path} />}</Loaded>
    </>
  );
}

function Lines({ all, path }: { all: PatchLine[]; path: string }) {
  const [count, setCount] = useState(linesAtOnce);
  const marks = useMemo(() => markWords(all), [all]);
  const drawn = all.slice(0, count);
  const rest = useContext(MarginContext)?.rest(path, ({ side, line }) =>
    drawn.some((one) => (side === 'old' ? one.oldNumber : one.newNumber) === line),
  );
  if (all.length === 0)
    return (
      <>
        {rest}
        <p class="excerpt muted">No text differs. At most, the encoding does.</p>
      </>
    );
  return (
    <>
      {rest}
      <table class="text-diff">
        <tbody>
          {drawn.map((line, index) =>
            line.kind === 'hunk' ? (
              index > 0 && (
                <tr key={index} class="hunk">
                  <td colSpan={3}>⋯</td>
                </tr>
              )
            ) : (
              <Line key={index} path={path} line={line} stretches={marks.get(line)} />
            ),
          )}
        </tbody>
      </table>
      {count < all.length && <button onClick={() => setCount(count * 3)}>Show more lines</button>}
    </>
  );
}

function Line({ path, line, stretches }: { path: string; line: PatchLine; stretches?: Stretch[] }) {
  const { kind, oldNumber, newNumber, text } = line;
  const margin = useContext(MarginContext);
  const old = { path, line: oldNumber, side: 'old' } as const;
  const anchor = newNumber ? ({ path, line: newNumber, side: 'new' } as const) : old;
  const comments = [oldNumber && margin?.at(old), newNumber && margin?.at(anchor)].filter(Boolean);
  const number = (value: number | undefined, writes: boolean) =>
    margin && value && writes ? (
      <button
        aria-label={`Comment on ${newNumber ? '' : 'removed '}line ${value}`}
        title="Comment on this line"
        onClick={() => margin.write(anchor, text)}
      >
        {value}
      </button>
    ) : (
      value
    );
  return (
    <>
      <tr class={kind}>
        <td>{number(oldNumber, !newNumber)}</td>
        <td>{number(newNumber, true)}</td>
        <td>{stretches?.map((stretch) => mark(line, stretch)) ?? text.replace(/\r$/, '')}</td>
      </tr>
      {comments.length > 0 && (
        <tr class="margin">
          <td colSpan={3}>{comments}</td>
        </tr>
      )}
    </>
  );
}

/** A carriage return is shown only where it is the change. */
function mark({ kind }: PatchLine, { text, changed }: Stretch) {
  const shown = text.replace(/\r$/, text === '\r' && changed ? '␍' : '');
  if (!changed) return shown;
  return kind === 'added' ? <ins>{shown}</ins> : <del>{shown}</del>;
}

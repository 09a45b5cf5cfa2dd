/**
 * CodeMirror has one kind of line break. This keeps each break's real bytes beside the document:
 * the file's usual ending, which new lines get too, and a marker on every break that differs.
 */
import { invertedEffects } from '@codemirror/commands';
import {
  type ChangeDesc,
  type EditorState,
  type Extension,
  MapMode,
  type Range,
  RangeSet,
  RangeValue,
  StateEffect,
  StateField,
  type Transaction,
  type TransactionSpec,
} from '@codemirror/state';
import { changesBetween, withLineFeeds } from '../textChanges';

const lineBreak = /\r\n?|\n/g;
const names: Record<string, string> = { '\n': 'LF', '\r\n': 'CRLF', '\r': 'CR' };

/** Sits just before a line break, and goes when that is deleted. */
class Marker extends RangeValue {
  override startSide = 1;
  override endSide = 1;
  override mapMode = MapMode.TrackAfter;

  constructor(readonly ending: string) {
    super();
  }
}

interface Endings {
  usual: string;
  others: RangeSet<Marker>;
}

function endingsOf(text: string): Endings {
  if (!text.includes('\r')) return { usual: '\n', others: RangeSet.of([]) };

  const found = new Map<string, number[]>();
  let dropped = 0;
  for (const { 0: ending, index } of text.matchAll(lineBreak)) {
    const positions = found.get(ending) ?? [];
    positions.push(index - dropped);
    found.set(ending, positions);
    dropped += ending.length - 1;
  }
  const [commonest, ...rest] = [...found].sort(([, a], [, b]) => b.length - a.length);
  const markers = rest.flatMap(([ending, positions]) => positions.map((at) => new Marker(ending).range(at)));
  return { usual: commonest?.[0] ?? '\n', others: RangeSet.of(markers, true) };
}

const reset = StateEffect.define<Endings>();

const putBack = StateEffect.define<Range<Marker>[]>({
  map: (markers, changes: ChangeDesc) =>
    markers.flatMap(({ from, value }) => {
      const at = changes.mapPos(from, 1, MapMode.TrackAfter);
      return at === null ? [] : [value.range(at)];
    }),
});

const endings = StateField.define<Endings>({
  create: () => endingsOf(''),
  update({ usual, others }, transaction) {
    let next = { usual, others: others.map(transaction.changes) };
    for (const effect of transaction.effects) {
      if (effect.is(reset)) next = effect.value;
      if (effect.is(putBack)) next = { usual, others: next.others.update({ add: effect.value, sort: true }) };
    }
    return next;
  },
});

/** Lets undo bring a deleted break back with the ending that it had. */
function deletedMarkers(transaction: Transaction) {
  const deleted: Range<Marker>[] = [];
  transaction.changes.iterChangedRanges((from, to) => {
    transaction.startState.field(endings).others.between(from, to, (at, _, marker) => {
      if (at < to) deleted.push(marker.range(at));
    });
  });
  return deleted.length > 0 ? [putBack.of(deleted)] : [];
}

export const keepLineEndings: Extension = [endings, invertedEffects.of(deletedMarkers)];

/** Makes `text` the content, changing only the parts that differ, so that the cursor and undo keep their places. */
export function replaceText(state: EditorState, text: string): TransactionSpec {
  return {
    changes: changesBetween(state.doc.toString(), withLineFeeds(text)),
    effects: reset.of(endingsOf(text)),
  };
}

/** The content with its real line endings. */
export function exactText(state: EditorState): string {
  const { usual, others } = state.field(endings);
  if (others.size === 0) return state.doc.sliceString(0, state.doc.length, usual);
  const marker = others.iter();
  return state.doc.toString().replace(/\n/g, (_, at: number) => {
    while (marker.value && marker.from < at) marker.next();
    return marker.value && marker.from === at ? marker.value.ending : usual;
  });
}

export function describeLineEndings(state: EditorState): string {
  const { usual, others } = state.field(endings);
  return others.size > 0 ? 'Mixed line endings' : (names[usual] ?? '');
}

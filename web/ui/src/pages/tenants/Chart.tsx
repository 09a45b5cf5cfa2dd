import { useState } from 'preact/hooks';

interface Props {
  title: string;
  summary: string;
  /** The name of each value's hour or day. */
  steps: string[];
  values: number[];
  /** Drawn as a line, unless it is 0. */
  ceiling?: number;
  format: (value: number) => string;
}

/** A bar for each step. A slider lies over them, so that a pointer, the keyboard and a screen reader can all pick one. */
export function Chart({ title, summary, steps, values, ceiling = 0, format }: Props) {
  const [picked, setPicked] = useState<number>();
  const last = values.length - 1;
  const at = Math.min(picked ?? last, last);
  const top = Math.max(ceiling, ...values);
  const reading = `${steps[at]}: ${format(values[at] ?? 0)}`;
  const heightOf = (value: number) => (value > 0 ? Math.max((100 * value) / top, 1.5) : 0);

  const point = ({ offsetX, currentTarget }: PointerEvent & { currentTarget: HTMLElement }) =>
    setPicked(Math.max(Math.floor((values.length * offsetX) / currentTarget.clientWidth), 0));

  return (
    <figure class="box chart">
      <figcaption>
        <strong>{title}</strong>
        <span>{picked === undefined ? summary : reading}</span>
      </figcaption>
      <div class="muted small">{top === ceiling && top > 0 ? `Quota ${format(top)}` : format(top)}</div>
      <div class="plot">
        <svg viewBox={`0 0 ${values.length} 100`} preserveAspectRatio="none" aria-hidden="true">
          {picked !== undefined && <rect class="picked" x={at} width={1} height={100} />}
          {values.map((value, x) => (
            <rect key={x} x={x + 0.1} y={100 - heightOf(value)} width={0.8} height={heightOf(value)} />
          ))}
          {ceiling > 0 && <path d={`M0 ${100 - heightOf(ceiling)}H${values.length}`} />}
        </svg>
        <input
          type="range"
          aria-label={`${title} over time`}
          aria-valuetext={reading}
          max={last}
          value={at}
          onInput={(event) => setPicked(event.currentTarget.valueAsNumber)}
          onPointerMove={point}
          onPointerLeave={() => setPicked(undefined)}
          onBlur={() => setPicked(undefined)}
        />
      </div>
      <div class="ends muted small">
        <span>{steps[0]}</span>
        <span>{steps[last]}</span>
      </div>
    </figure>
  );
}

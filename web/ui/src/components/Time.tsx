import { formatAge } from '../format';
import { Store, useStore } from '../state/store';

const ticks = new Store(0);
setInterval(() => ticks.set(ticks.value + 1), 30_000);

const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function Time({ value }: { value: string }) {
  useStore(ticks);
  const moment = new Date(value);
  if (Number.isNaN(moment.getTime())) return null;
  return (
    <time dateTime={value} title={exact.format(moment)}>
      {formatAge(moment, new Date())}
    </time>
  );
}

export function ExactTime({ value }: { value: string }) {
  return <time dateTime={value}>{exact.format(new Date(value))}</time>;
}

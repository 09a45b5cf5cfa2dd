import { formatAge } from '../format';

export function Time({ value }: { value: string }) {
  const moment = new Date(value);
  return (
    <time dateTime={value} title={moment.toLocaleString()}>
      {formatAge(moment, new Date())}
    </time>
  );
}

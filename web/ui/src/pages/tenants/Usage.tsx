import { useCallback, useState } from 'preact/hooks';
import { getUsage, type Usage as History, type UsagePoint } from '../../api/policy';
import { Loaded } from '../../components/Loaded';
import { Section } from '../../components/Section';
import { formatSize } from '../../format';
import { useLoad } from '../../state/useLoad';
import { useRefresh } from '../../state/useRefresh';
import { Chart } from './Chart';
import type { TabProps } from './tabs';
import './tenants.css';

const periods = [
  [1, 'Last 24 hours'],
  [7, 'Last 7 days'],
  [30, 'Last 30 days'],
  [365, 'Last year'],
] as const;

const formatCount = (count: number) => count.toLocaleString('en');

const sums: [field: Exclude<keyof UsagePoint, 'time'>, title: string, format: (value: number) => string][] = [
  ['requests', 'Requests', formatCount],
  ['refusals', 'Refused requests', formatCount],
  ['bytes_out', 'Sent', formatSize],
  ['bytes_in', 'Received', formatSize],
];

const hours = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});
const days = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeZone: 'UTC' });

export function Usage({ tenant }: TabProps) {
  const [period, setPeriod] = useState(1);
  const usage = useLoad(useCallback(() => getUsage(tenant.name, period), [tenant.name, period]));
  useRefresh(usage.reload, 60_000);
  const choice = (
    <select
      class="period"
      aria-label="Period"
      value={period}
      onChange={(event) => setPeriod(Number(event.currentTarget.value))}
    >
      {periods.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
  return (
    <Section title="Usage" actions={choice}>
      <Loaded from={usage}>
        {(history) => <Charts history={history} quota={tenant.max_retained_bytes} />}
      </Loaded>
      <p class="muted small">The latest requests can take a minute to show.</p>
    </Section>
  );
}

function Charts({ history: { points, step_seconds }, quota }: { history: History; quota: number }) {
  const steps = points.map(({ time }) => (step_seconds < 86_400 ? hours : days).format(new Date(time)));
  const retained = points.map((point) => point.retained_bytes);
  const now = retained.at(-1) ?? 0;
  const share = quota ? ` of ${formatSize(quota)} (${Math.floor((100 * now) / quota)}%)` : '';
  return (
    <div class="charts">
      <Chart
        title="Retained"
        summary={formatSize(now) + share}
        steps={steps}
        values={retained}
        ceiling={quota}
        format={formatSize}
      />
      {sums.map(([field, title, format]) => {
        const values = points.map((point) => point[field]);
        const summary = `${format(values.reduce((sum, value) => sum + value, 0))} in all`;
        return (
          <Chart key={field} title={title} summary={summary} steps={steps} values={values} format={format} />
        );
      })}
    </div>
  );
}

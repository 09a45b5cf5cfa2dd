/** Without a total, it shows only that work is going on. */
export function Progress({ label, done, total }: { label: string; done: number; total: number }) {
  return total > 0 ? (
    <progress aria-label={label} value={done} max={total} />
  ) : (
    <progress key="unknown" aria-label={label} />
  );
}

import { ApiError, errorFrom } from '../../api/error';
import { formatSize } from '../../format';
import type { Table } from './table';
import type { Sheet } from './xlsx';

const maxBytes = 50 << 20;
const timeoutMs = 30_000;

const refusal = (reason: string) =>
  new ApiError(0, { detail: `${reason} Download it to open it in a spreadsheet program.` });

export const tableOf = ({ rows, width }: Sheet): Table => ({
  height: rows.length,
  width,
  row: (index) => rows[index] ?? [],
});

/** Reads a workbook in a worker, so that no file can freeze the page. */
export async function loadWorkbook(url: string): Promise<Sheet[]> {
  const response = await fetch(url).catch(() => Promise.reject(new ApiError(0)));
  if (!response.ok) throw await errorFrom(response);
  if (Number(response.headers.get('Content-Length')) > maxBytes) {
    void response.body?.cancel();
    throw refusal(`This workbook is over ${formatSize(maxBytes)}, too large to show here.`);
  }
  const bytes = new Uint8Array(await response.arrayBuffer());

  const worker = new Worker(new URL('./xlsx.worker.ts', import.meta.url), { type: 'module' });
  const answer = await new Promise<Sheet[] | string>((resolve) => {
    worker.onmessage = ({ data }: MessageEvent<Sheet[] | string>) => resolve(data);
    worker.onerror = () => resolve('This workbook could not be read.');
    AbortSignal.timeout(timeoutMs).onabort = () => resolve('This workbook takes too long to read.');
    worker.postMessage(bytes, [bytes.buffer]);
  });
  worker.terminate();
  if (typeof answer === 'string') throw refusal(answer);
  return answer;
}

import { createParser, type EventSourceMessage } from 'eventsource-parser';

/** The server sends a heartbeat every 15 s, so a longer silence is a dead connection. */
const silenceMs = 40_000;
const firstRetryMs = 250;
const lastRetryMs = 10_000;

interface Handlers {
  onMessage: (message: EventSourceMessage) => void;
  onBreak: () => void;
  /** Sees the answer to each attempt, and may read the body of a refusal. */
  onAnswer?: (response: Response) => Promise<void>;
}

/**
 * Reads server-sent events until the returned function is called. Unlike EventSource, it also
 * reconnects after an HTTP error and after a silence.
 */
export function openStream(url: string, { onMessage, onBreak, onAnswer }: Handlers): () => void {
  let closed = false;
  let attempt: AbortController;
  let timer: ReturnType<typeof setTimeout>;
  let retryMs = firstRetryMs;

  const after = (ms: number, action: () => void) => {
    clearTimeout(timer);
    timer = setTimeout(action, ms);
  };

  const read = async () => {
    after(silenceMs, () => attempt.abort());
    const response = await fetch(url, { signal: attempt.signal, cache: 'no-store' });
    await onAnswer?.(response);
    if (!response.ok || !response.body) return;
    const parser = createParser({ onEvent: onMessage });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader.read(); !chunk.done && !closed; chunk = await reader.read()) {
      retryMs = firstRetryMs;
      after(silenceMs, () => attempt.abort());
      parser.feed(chunk.value);
    }
  };

  const retry = () => {
    attempt.abort();
    if (closed) return;
    after(retryMs * (0.5 + Math.random() / 2), connect);
    retryMs = Math.min(retryMs * 2, lastRetryMs);
    onBreak(); // last, since it may close the stream
  };

  const connect = () => {
    attempt = new AbortController();
    read().then(retry, retry);
  };

  connect();
  return () => {
    closed = true;
    clearTimeout(timer);
    attempt.abort();
  };
}

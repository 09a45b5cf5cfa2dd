import { useEffect, useRef, useState } from 'preact/hooks';
import { type ApiError, errorFrom, mayPass } from '../../api/error';
import { credentialsRefused } from '../../api/http';
import type { Message } from '../../api/topics';
import { Blank } from '../../components/Blank';
import { Failure, Notice } from '../../components/Notice';
import { Section } from '../../components/Section';
import { openStream } from '../../events/stream';

const maxShown = 200;
/** A burst of events is drawn this often, and not once for each. */
const drawEveryMs = 100;

function useTail(url: string, paused: boolean) {
  const received = useRef<string[]>([]);
  const [shown, setShown] = useState<string[]>([]);
  const [live, setLive] = useState(false);
  const [broke, setBroke] = useState(false);
  const [refusal, setRefusal] = useState<ApiError>();

  useEffect(() => {
    const close = openStream(url, {
      onMessage: ({ data }) => (received.current = [data, ...received.current.slice(0, maxShown - 1)]),
      onBreak: () => {
        setLive(false);
        setBroke(true);
      },
      onAnswer: async (response) => {
        setLive(response.ok);
        if (response.ok) return;
        const error = await errorFrom(response);
        if (error.status === 401) credentialsRefused.set(true);
        else if (!mayPass(error)) {
          close();
          setRefusal(error);
        }
      },
    });
    return close;
  }, [url]);

  useEffect(() => {
    const timer = paused ? undefined : setInterval(() => setShown(received.current), drawEveryMs);
    return () => clearInterval(timer);
  }, [paused]);

  const clear = () => {
    setShown((received.current = []));
    setBroke(false);
  };
  return { shown, live, broke, refusal, clear };
}

export function Tail({ url }: { url: string }) {
  const [paused, setPaused] = useState(false);
  const { shown, live, broke, refusal, clear } = useTail(url, paused);
  if (refusal) return <Failure error={refusal} />;
  const state = paused ? 'Paused' : live ? 'Live' : 'Connecting…';
  return (
    <Section
      title="Live tail"
      actions={
        <>
          <span role="status" class={`badge ${state === 'Live' ? 'success' : 'warning'}`}>
            {state}
          </span>
          <button onClick={() => setPaused(!paused)}>{paused ? 'Resume' : 'Pause'}</button>
          <button onClick={clear}>Clear</button>
        </>
      }
    >
      {broke && <Notice tone="warning">The connection broke, so some events may be missing here.</Notice>}
      {shown.length === 0 ? (
        <Blank icon="pulse" title="No events yet">
          <p>Those that you may read show here as they happen, the latest first.</p>
        </Blank>
      ) : (
        <ul class="box" aria-label="Events">
          {shown.map((json) => (
            <TailRow key={json} json={json} />
          ))}
        </ul>
      )}
      {shown.length === maxShown && <p class="muted small">Only the last {maxShown} are kept.</p>}
    </Section>
  );
}

function TailRow({ json }: { json: string }) {
  const [open, setOpen] = useState(false);
  const message = JSON.parse(json) as Message;
  const { topic, time, actor, tenant, repo, ref, path, data } = message;
  const place = [tenant, repo].filter(Boolean).join('/');
  const about = [actor, place, ref, path, JSON.stringify(data)].filter(Boolean).join(' · ');
  return (
    <li>
      <details class="topic-json topic-event" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <code>{topic}</code>
          <time class="muted small" dateTime={time}>
            {new Date(time).toLocaleTimeString()}
          </time>
          <span class="muted small line">{about}</span>
        </summary>
        {open && <pre>{JSON.stringify(message, null, 2)}</pre>}
      </details>
    </li>
  );
}

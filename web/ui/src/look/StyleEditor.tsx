import { useCallback, useEffect, useState } from 'preact/hooks';
import { ApiError, toApiError, unless } from '../api/error';
import {
  type Draft,
  getStyle,
  previewStyle,
  saveStyle,
  type Slot,
  slots,
  type Source,
  type Style,
} from '../api/styles';
import { ask } from '../components/Dialog';
import { Form } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Failure } from '../components/Notice';
import { Section } from '../components/Section';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import { useTitle } from '../state/useTitle';
import { CssField } from './CssField';
import { Images, type Pictures, storedPictures } from './Images';
import { Preview } from './Preview';
import { relabelled, ThemeFields } from './ThemeFields';
import './look.css';

const previewAfterMs = 150;

interface Work {
  source: Source;
  pictures: Pictures;
  revision: number;
}

/** Unsaved work outlives its page, by the style's id, so that following a link loses nothing. */
const unsaved = new Map<string, Work>();
addEventListener('beforeunload', (event) => {
  if (unsaved.size > 0) event.preventDefault();
});

function workOn(style: Style & Source): Work {
  const { light_theme, light_css, dark_theme, dark_css, revision } = style;
  return {
    source: { light_theme, light_css, dark_theme, dark_css },
    pictures: storedPictures(style),
    revision,
  };
}

function draftOf({ source, pictures, revision }: Work): Draft {
  const images = Object.fromEntries(Object.entries(pictures).map(([name, { draft }]) => [name, draft]));
  return { ...source, images, revision };
}

/** The bodies that the server makes of a source. While it refuses one, the last good ones stay. */
function useBodies(source: Source) {
  const [state, setState] = useState<{ bodies?: Record<Slot, string>; error?: Error }>({});
  useEffect(() => {
    let current = true;
    const timer = setTimeout(() => {
      previewStyle(source).then(
        (bodies) => current && setState({ bodies }),
        (error: unknown) =>
          current && setState(({ bodies }) => ({ bodies, error: relabelled(toApiError(error)) })),
      );
    }, previewAfterMs);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [source]);
  return state;
}

export function StyleEditor({ name }: { name: string }) {
  useTitle(`Style ${name}`);
  const [opened, setOpened] = useState(0);
  const style = useLoad(useCallback(async () => ({ ...(await getStyle(name)), opened }), [name, opened]));
  return (
    <div class="page wide">
      <div class="bar">
        <h1 class="grow">Style {name}</h1>
        <a class="button" href={links.styles}>
          All styles
        </a>
      </div>
      <Loaded from={style}>
        {(found) => <Workbench key={found.opened} style={found} reopen={() => setOpened(opened + 1)} />}
      </Loaded>
    </div>
  );
}

function Workbench({ style, reopen }: { style: Style & Source; reopen: () => void }) {
  const [work, setWork] = useState(() => unsaved.get(style.id) ?? workOn(style));
  const [slot, setSlot] = useState<Slot>('light');
  const { source, pictures } = work;
  const { bodies, error } = useBodies(source);
  const changed = unsaved.has(style.id);

  const change = (next: Partial<Work>) =>
    setWork((last) => {
      const now = { ...last, ...next };
      unsaved.set(style.id, now);
      return now;
    });

  const onSaved = ({ revision }: Style) =>
    setWork((last) => {
      const now = { ...last, revision };
      if (last.source === source && last.pictures === pictures) unsaved.delete(style.id);
      else unsaved.set(style.id, now);
      return now;
    });

  async function save() {
    const saved = await unless(412, saveStyle(style, draftOf(work))).catch((refusal: unknown) => {
      const shownAlready = relabelled(toApiError(refusal)).message === error?.message;
      throw shownAlready
        ? new ApiError(400, { detail: 'Nothing was saved. Mend the style, and save again.' })
        : refusal;
    });
    if (saved) onSaved(saved);
    else await askReplace();
  }

  async function askReplace() {
    change({}); // what is here is no longer what is stored
    const { revision } = await getStyle(style.name);
    ask({
      title: 'Someone else has saved this style',
      submit: 'Save mine anyway',
      danger: true,
      body: <p>Yours would replace theirs. To start from theirs, cancel and choose “Discard changes”.</p>,
      action: () => saveStyle(style, { ...draftOf(work), revision }).then(onSaved),
    });
  }

  function discard() {
    unsaved.delete(style.id);
    reopen();
  }

  const hasDark = source.dark_css !== '' || Object.values(source.dark_theme).some(Boolean);
  return (
    <div class="style-editor">
      <Form
        submit="Save style"
        success={changed ? undefined : 'Saved. Open pages of its tenants follow.'}
        action={save}
      >
        <div class="bar" role="group" aria-label="Slot">
          {slots.map((one) => (
            <button key={one} type="button" aria-pressed={one === slot} onClick={() => setSlot(one)}>
              {one === 'light' ? 'Light' : 'Dark'}
            </button>
          ))}
          <span class="grow muted small">
            {hasDark ? 'Each slot stands alone.' : 'While Dark is empty, Light serves for both.'}
          </span>
          {changed && (
            <button type="button" onClick={discard}>
              Discard changes
            </button>
          )}
        </div>
        <ThemeFields
          theme={source[`${slot}_theme`]}
          onChange={(theme) => change({ source: { ...source, [`${slot}_theme`]: theme } })}
        />
        <CssField
          key={slot}
          label={`CSS of the ${slot} slot`}
          initial={source[`${slot}_css`]}
          onChange={(css) => change({ source: { ...source, [`${slot}_css`]: css } })}
        />
        <Failure error={error} />
        <Images pictures={pictures} onChange={(next) => change({ pictures: next })} />
      </Form>
      <Section title="Preview">
        <Preview style={style.name} slot={slot} body={bodies?.[slot] ?? ''} pictures={pictures} />
      </Section>
    </div>
  );
}

import { useCallback, useMemo, useRef, useState } from 'preact/hooks';
import { downloadUrl } from '../api/files';
import { type FileConflict, listConflicts, type Resolution, type Tips, updateSource } from '../api/requests';
import { Form } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Notice } from '../components/Notice';
import { locate, Sides } from '../editor/ConflictSides';
import type { Choice } from '../editor/merge';
import { formatSize } from '../format';
import { correctAddress } from '../routing/navigation';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import type { RequestContext } from './context';
import { requestLink } from './words';

const takes = { mine: 'source', theirs: 'target', both: 'both' } as const;

type Decision = Choice | { text: string };

/** By hunk. A file that has none has one choice, for the whole. */
type Choices = Partial<Record<number, Decision>>;

const partsOf = ({ hunks = [] }: FileConflict) =>
  hunks.map((hunk) =>
    'same' in hunk ? { text: hunk.same } : { base: hunk.base, mine: hunk.source, theirs: hunk.target },
  );

const choicesIn = ({ hunks }: FileConflict) => hunks?.filter((hunk) => !('same' in hunk)).length ?? 1;

function resolutionOf({ path, hunks }: FileConflict, chosen: Decision[]): Resolution {
  if (!hunks) return { path, side: chosen[0] === 'mine' ? 'source' : 'target' };
  return { path, hunks: chosen.map((one) => (typeof one === 'string' ? { take: takes[one] } : one)) };
}

/** Brings the target's changes into a request's branch, with the user's choice wherever both changed the same. */
export function Resolve(context: RequestContext) {
  const { tenant, repo, id } = context.request;
  const loaded = useLoad(useCallback(() => listConflicts({ tenant, repo, id }), [tenant, repo, id]));
  return (
    <Loaded from={loaded}>
      {({ conflicts, ...tips }) => (
        <Conflicts {...context} conflicts={conflicts} tips={tips} refresh={loaded.reload} />
      )}
    </Loaded>
  );
}

interface Props extends RequestContext {
  conflicts: FileConflict[];
  tips: Tips;
  refresh: () => void;
}

/** Choices outlast a refresh, for the files whose conflicts are still the same. */
const keyOf = (conflict: FileConflict) => JSON.stringify(conflict);

function Conflicts({ request, conflicts, tips, refresh, reload, onSeen }: Props) {
  const [choices, setChoices] = useState<Partial<Record<string, Choices>>>({});
  const files = useMemo(() => conflicts.map((conflict) => ({ conflict, key: keyOf(conflict) })), [conflicts]);
  const back = () => correctAddress(requestLink(request));
  const moved = request.commit !== tips.commit || request.target_commit !== tips.target_commit;

  const send = async () => {
    const resolutions = files.map(({ conflict, key }) =>
      resolutionOf(
        conflict,
        Array.from({ length: choicesIn(conflict) }).flatMap((_, index) => choices[key]?.[index] ?? []),
      ),
    );
    onSeen((await updateSource(request, { ...tips, resolutions })).commit);
    reload();
    correctAddress(requestLink(request, 'files'));
  };

  return (
    <Form submit="Save my choices" action={send} onCancel={back}>
      <p>
        Both branches changed the same things. Choose what stays. Your choices are saved to this request with
        all else that is new on {request.target}, which itself does not change until you merge.
      </p>
      {files.map(({ conflict, key }) => (
        <File
          key={key}
          {...{ request, conflict, tips }}
          choices={choices[key] ?? {}}
          onChoose={(index, choice) =>
            setChoices({ ...choices, [key]: { ...choices[key], [index]: choice } })
          }
        />
      ))}
      {moved && (
        <Notice
          tone="warning"
          actions={
            <button type="button" onClick={refresh}>
              Look again
            </button>
          }
        >
          Somebody has saved meanwhile. Look again first; your choices stay for the files that are the same.
        </Notice>
      )}
    </Form>
  );
}

interface FileProps extends Pick<Props, 'request' | 'tips'> {
  conflict: FileConflict;
  choices: Choices;
  onChoose: (index: number, choice: Decision) => void;
}

function File(props: FileProps) {
  const { request, conflict, choices, onChoose } = props;
  const hunks = useMemo(() => locate(partsOf(conflict)), [conflict]);
  /** The user's own lines come back after a look at another choice. */
  const written = useRef<Partial<Record<number, { text: string }>>>({}).current;
  const labels = {
    mine: 'Keep the proposed text',
    theirs: `Keep the text on ${request.target}`,
    both: 'Keep both, the proposed last',
  };
  return (
    <section class="box" aria-label={conflict.path}>
      <h3 class="box-header name">{conflict.path}</h3>
      <div class="conflicts">
        {!conflict.hunks && <WholeFile {...props} />}
        {conflict.hunks && hunks.length === 0 && <p>{conflict.reason} There is nothing to choose here.</p>}
        {hunks.map((hunk, index) => {
          const choice = choices[index];
          const own = typeof choice === 'object' ? choice : undefined;
          if (own) written[index] = own;
          return (
            <Sides
              key={index}
              conflict={hunk}
              name={`Conflict ${index + 1}`}
              labels={labels}
              choice={typeof choice === 'string' ? choice : undefined}
              onChoose={(chosen) => onChoose(index, chosen)}
            >
              {(group) => (
                <>
                  <label class="check">
                    <input
                      type="radio"
                      name={group}
                      checked={!!own}
                      onChange={() => onChoose(index, written[index] ?? { text: hunk.mine })}
                    />
                    Write these lines myself
                  </label>
                  {own && (
                    <textarea
                      aria-label="Your lines"
                      spellcheck={false}
                      value={own.text}
                      onInput={(event) => onChoose(index, { text: event.currentTarget.value })}
                    />
                  )}
                </>
              )}
            </Sides>
          );
        })}
      </div>
    </section>
  );
}

function WholeFile({ request, conflict, tips, choices, onChoose }: FileProps) {
  const side = (which: 'mine' | 'theirs', whose: string, ref?: string) => {
    const file = conflict[takes[which]];
    const place = file && { tenant: request.tenant, repo: request.repo, path: file.path, ref };
    return (
      <div class={`side ${choices[0] === which ? 'chosen' : ''}`}>
        <label class="check">
          <input
            type="radio"
            name={conflict.path}
            required
            checked={choices[0] === which}
            onChange={() => onChoose(0, which)}
          />
          {file ? `Keep the file ${whose}` : `Have no such file, ${whose}`}
        </label>
        {place && (
          <p class="excerpt name">
            {file.path} · {formatSize(file.size)} ·{' '}
            <a href={links.place(place)} target="_blank">
              View
            </a>{' '}
            ·{' '}
            <a href={downloadUrl(place)} download>
              Download
            </a>
          </p>
        )}
      </div>
    );
  };
  return (
    <fieldset class="conflict">
      <legend>{conflict.reason}</legend>
      {side('mine', 'as proposed', tips.commit)}
      {side('theirs', `as on ${request.target}`, tips.target_commit)}
    </fieldset>
  );
}

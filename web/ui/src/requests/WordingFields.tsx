import { useCallback, useState } from 'preact/hooks';
import type { RepoName } from '../api/repos';
import { listReviewers, type Wording } from '../api/requests';
import { Filter, passes } from '../components/Filter';
import { Field, TextArea, type Values } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { useLoad } from '../state/useLoad';

const shownPeople = 50;

export const wordingOf = ({ text, all }: Values): Wording => ({
  title: text('title').trim(),
  description: text('description'),
  reviewers: all('reviewer'),
});

interface Props {
  repo: RepoName;
  author?: string;
  initial?: Partial<Wording>;
}

/** A request's title, description and reviewers. */
export function WordingFields(props: Props) {
  return (
    <>
      <Field
        label="Title"
        name="title"
        required
        spellcheck
        maxLength={200}
        defaultValue={props.initial?.title}
      />
      <TextArea
        label="Why is this change needed? (optional)"
        name="description"
        defaultValue={props.initial?.description}
      />
      <Reviewers {...props} />
    </>
  );
}

function Reviewers({ repo: { tenant, repo }, author, initial }: Props) {
  const members = useLoad(useCallback(() => listReviewers({ tenant, repo }), [tenant, repo]));
  const [chosen, setChosen] = useState(initial?.reviewers ?? []);
  const [filter, setFilter] = useState('');
  const people = (members.data ?? []).filter((name) => name !== author);
  const offered = people.filter((name) => passes(filter, name)).slice(0, shownPeople);
  const toggle = (name: string) =>
    setChosen(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);

  return (
    <fieldset class="field options">
      <legend>Reviewers</legend>
      <Filter label="Find a person" among={people} value={filter} onInput={setFilter} />
      <div class="bar">
        {[...new Set([...offered, ...chosen])].map((name) => (
          <label key={name} class="check">
            <input
              type="checkbox"
              name="reviewer"
              value={name}
              checked={chosen.includes(name)}
              onChange={() => toggle(name)}
            />
            {name}
          </label>
        ))}
      </div>
      <Loaded from={members}>
        {() => people.length === 0 && <p class="muted">Nobody else can edit here yet.</p>}
      </Loaded>
    </fieldset>
  );
}

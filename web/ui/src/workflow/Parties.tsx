import { useState } from 'preact/hooks';
import { Filter, passes } from '../components/Filter';

const shownParties = 20;

const roles = ['role:admin', 'role:editor'];

export function partyName(party: string): string {
  if (roles.includes(party)) return party === 'role:admin' ? 'Admins' : 'All editors';
  return party.replace(/^user:/, '').replace(/^group:(.*)/, '$1 (group)');
}

interface Props {
  legend: string;
  name: string;
  /** The users and groups that can be chosen beside the roles. */
  among: string[];
  initial: string[];
}

/** Check boxes for one of a protection's lists. */
export function Parties({ legend, name, among, initial }: Props) {
  const [chosen, setChosen] = useState(initial);
  const [filter, setFilter] = useState('');
  const offered = among.filter((party) => passes(filter, partyName(party))).slice(0, shownParties);
  const toggle = (party: string) =>
    setChosen(chosen.includes(party) ? chosen.filter((other) => other !== party) : [...chosen, party]);

  return (
    <fieldset class="field options">
      <legend>{legend}</legend>
      <Filter label="Find a user or group" among={among} value={filter} onInput={setFilter} />
      <div class="bar">
        {[...new Set([...roles, ...offered, ...chosen])].map((party) => (
          <label key={party} class="check">
            <input
              type="checkbox"
              name={name}
              value={party}
              checked={chosen.includes(party)}
              onChange={() => toggle(party)}
            />
            {partyName(party)}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

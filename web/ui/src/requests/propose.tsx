import { useCallback } from 'preact/hooks';
import { listBranches } from '../api/repos';
import { createRequest } from '../api/requests';
import { ask } from '../components/Dialog';
import { Choice } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Notice } from '../components/Notice';
import type { RepoContext } from '../pages/repo/context';
import { navigate } from '../routing/navigation';
import { useLoad } from '../state/useLoad';
import { WordingFields, wordingOf } from './WordingFields';
import { requestLink } from './words';

/** Proposes a branch: at first, the one that the page shows. */
export function askRequest(context: RepoContext): void {
  const { place, user } = context;
  ask({
    title: 'New change request',
    submit: 'Propose',
    body: (
      <>
        <Ends {...context} />
        <WordingFields repo={place} author={user.name} />
      </>
    ),
    async action(values) {
      const ends = { source: values.text('source'), target: values.text('target') };
      navigate(requestLink(await createRequest(place, { ...wordingOf(values), ...ends })));
    },
  });
}

function Ends({ place, repo }: RepoContext) {
  return (
    <Loaded from={useLoad(useCallback(() => listBranches(place), [place]))}>
      {(branches) => {
        const options = branches.map(({ name }) => [name, name] as const);
        const other = branches.find(({ name }) => name !== repo.default_branch)?.name;
        return other === undefined ? (
          <Notice tone="info">
            There is only one branch. Make another in the branch menu, or edit a file and choose Propose.
          </Notice>
        ) : (
          <div class="pair">
            <Choice label="The changes on" name="source" options={options} initial={place.ref ?? other} />
            <Choice label="Should go into" name="target" options={options} initial={repo.default_branch} />
          </div>
        );
      }}
    </Loaded>
  );
}

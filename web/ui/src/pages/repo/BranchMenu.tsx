import { useCallback } from 'preact/hooks';
import { createBranch, deleteBranch, listBranches } from '../../api/repos';
import { ask } from '../../components/Dialog';
import { Field } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { shortId } from '../../format';
import { navigate } from '../../routing/navigation';
import { links, type RepoView } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import type { RepoContext } from './context';

type Props = RepoContext & { view?: RepoView };

export function BranchMenu(props: Props) {
  const ref = props.place.ref ?? props.repo.default_branch;
  const text = props.entry?.ref_type === 'commit' ? shortId(ref) : ref;
  return (
    <Menu label={`Branch: ${text}`} text={text} icon="branch" align="start">
      <Branches {...props} current={ref} shown={text} />
    </Menu>
  );
}

function Branches({
  repo,
  place,
  view,
  writable,
  current,
  shown,
}: Props & { current: string; shown: string }) {
  const branches = useLoad(useCallback(() => listBranches(place), [place]));
  const linkTo = (name: string) =>
    links.place({ ...place, ref: name === repo.default_branch ? undefined : name }, view);

  const askNew = () =>
    ask({
      title: 'New branch',
      submit: 'Create branch',
      body: <Field label="Branch name" name="name" required hint={`It starts as a copy of ${shown}.`} />,
      async action({ text }) {
        await createBranch(place, text('name'), current);
        navigate(linkTo(text('name')));
      },
    });

  const askDelete = () =>
    ask({
      title: `Delete the branch ${current}?`,
      submit: 'Delete',
      danger: true,
      body: <p>Changes that are only on this branch are lost.</p>,
      async action() {
        await deleteBranch(place, current);
        navigate(links.place({ ...place, path: '', ref: undefined }));
      },
    });

  if (repo.empty) return <p class="muted">The first file creates this branch.</p>;
  return (
    <Loaded from={branches}>
      {(list) => (
        <>
          {list.map(({ name }) => (
            <a key={name} href={linkTo(name)} aria-current={name === current}>
              {name}
            </a>
          ))}
          {repo.role !== 'viewer' && (
            <>
              <hr />
              <button onClick={askNew}>New branch</button>
              {writable && current !== repo.default_branch && (
                <button onClick={askDelete}>Delete this branch</button>
              )}
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

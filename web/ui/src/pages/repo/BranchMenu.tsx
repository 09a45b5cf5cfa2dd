import { useCallback, useState } from 'preact/hooks';
import { createBranch, deleteBranch, listBranches, setDefaultBranch } from '../../api/repos';
import { ask } from '../../components/Dialog';
import { Filter, passes } from '../../components/Filter';
import { Field } from '../../components/Form';
import { Loaded } from '../../components/Loaded';
import { Menu } from '../../components/Menu';
import { useRepoSignals } from '../../events/subscribe';
import { isAbout } from '../../events/types';
import { shortId } from '../../format';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';
import { useLoad } from '../../state/useLoad';
import type { RepoContext } from './context';
import { showFormerTips } from './FormerTips';

const shownBranches = 200;

export function BranchMenu(props: RepoContext) {
  const ref = props.place.ref ?? props.repo.default_branch;
  const text = props.root?.ref_type === 'commit' ? shortId(ref) : ref;
  return (
    <Menu
      label={`Branch: ${text}`}
      text={text}
      icon={props.guard?.protected ? 'shield' : 'branch'}
      align="start"
    >
      <Branches {...props} current={ref} shown={text} />
    </Menu>
  );
}

function Branches({
  repo,
  place,
  view,
  writable,
  guard,
  current,
  shown,
}: RepoContext & { current: string; shown: string }) {
  const branches = useLoad(useCallback(() => listBranches(place), [place]));
  const [filter, setFilter] = useState('');
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'branch')) branches.reload();
  });
  const matching = (branches.data ?? [])
    .filter(({ name }) => passes(filter, name))
    .sort((a, b) => Number(b.name === repo.default_branch) - Number(a.name === repo.default_branch));
  const linkTo = (name: string) =>
    links.place(
      { ...place, ref: name === repo.default_branch ? undefined : name },
      view === 'compare' ? 'history' : view,
    );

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
      body: <p>Changes that are only on this branch go with it. Only an admin can recover them.</p>,
      async action() {
        await deleteBranch(place, current);
        navigate(links.place({ ...place, path: '', ref: undefined }));
      },
    });

  const askDefault = () =>
    ask({
      title: `Make ${current} the default branch?`,
      submit: 'Make default',
      body: (
        <p>
          Links, scripts and new clones that name no branch will lead to it instead of {repo.default_branch}.
        </p>
      ),
      action: () => setDefaultBranch(place, current),
    });
  const onOtherBranch = writable && current !== repo.default_branch;

  if (repo.empty) return <p class="muted">The first file creates this branch.</p>;
  return (
    <Loaded from={branches}>
      {(list) => (
        <>
          <Filter label="Find a branch" among={list} value={filter} onInput={setFilter} />
          {matching.length === 0 && <p class="muted">No branch has such a name.</p>}
          {matching.slice(0, shownBranches).map(({ name }) => (
            <a key={name} href={linkTo(name)} aria-current={name === current}>
              {name}
            </a>
          ))}
          {matching.length > shownBranches && <p class="muted">There are more. Type a part of the name.</p>}
          {repo.role !== 'viewer' && (
            <>
              <hr />
              <button onClick={askNew}>New branch</button>
              {onOtherBranch && repo.role === 'admin' && (
                <button onClick={askDefault}>Make this the default</button>
              )}
              {onOtherBranch && guard?.may_delete !== false && (
                <button onClick={askDelete}>Delete this branch</button>
              )}
              {repo.role === 'admin' && (
                <button onClick={() => showFormerTips(place)}>Recover a branch</button>
              )}
            </>
          )}
          <hr />
          <a class="narrow-only" href={links.place({ ...place, path: '' }, 'releases')}>
            Releases
          </a>
          <a href={links.place({ ...place, path: '' }, 'protections')}>Protected branches</a>
        </>
      )}
    </Loaded>
  );
}

import { useCallback, useState } from 'preact/hooks';
import { createRelease, deleteRelease, listReleases, type Release, releaseUrl } from '../api/workflow';
import { Blank } from '../components/Blank';
import { ask } from '../components/Dialog';
import { Filter, passes } from '../components/Filter';
import { Field, TextArea } from '../components/Form';
import { Icon } from '../components/Icon';
import { Loaded } from '../components/Loaded';
import { Menu } from '../components/Menu';
import { Row } from '../components/Row';
import { Section } from '../components/Section';
import { Time } from '../components/Time';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { shortId } from '../format';
import type { RepoContext } from '../pages/repo/context';
import { links } from '../routing/routes';
import { useLoad } from '../state/useLoad';
import './releases.css';

const shownReleases = 200;

/** The named versions of a repository. */
export function Releases({ place, repo: { role, default_branch }, root }: RepoContext) {
  const { tenant, repo } = place;
  const releases = useLoad(useCallback(() => listReleases({ tenant, repo }), [tenant, repo]));
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'release')) releases.reload();
  });
  const [filter, setFilter] = useState('');
  const matching = (releases.data ?? []).filter(({ name }) => passes(filter, name));
  const ref = place.ref ?? default_branch;
  const edits = role !== 'viewer';

  const askNew = () =>
    ask({
      title: 'New release',
      submit: 'Create release',
      body: (
        <>
          <Field
            label="Name"
            name="name"
            required
            hint={`Such as v1.2, without spaces. It names ${root?.ref_type === 'commit' ? `the version ${shortId(ref)}` : `${ref} as it is now`}.`}
          />
          <TextArea label="What is new? (optional)" name="notes" />
        </>
      ),
      action: ({ text }) =>
        createRelease(place, text('name').trim(), ref, text('notes')).then(releases.reload),
    });

  const askDelete = ({ name }: Release) =>
    ask({
      title: `Delete the release ${name}?`,
      submit: 'Delete',
      danger: true,
      body: <p>Its files stay in the history, but links and scripts that use its name stop working.</p>,
      action: () => deleteRelease(place, name).then(releases.reload),
    });

  const row = (release: Release) => {
    const { name, commit, notes, author, time } = release;
    const at = { ...place, path: '', ref: commit };
    const detail = (
      <>
        {author} · <Time value={time} /> · {shortId(commit)}
        {notes && <p class="release-notes">{notes}</p>}
      </>
    );
    return (
      <Row key={name} icon="tag" title={<a href={links.place(at)}>{name}</a>} detail={detail}>
        <a class="button" href={releaseUrl(place, name)} download aria-label={`Download ${name} as a ZIP`}>
          <Icon name="download" /> ZIP
        </a>
        <Menu label={`Actions for ${name}`}>
          <a href={links.place(at, 'history')}>History</a>
          {role === 'admin' && <button onClick={() => askDelete(release)}>Delete</button>}
        </Menu>
      </Row>
    );
  };

  return (
    <Section title="Releases" actions={edits && root && <button onClick={askNew}>New release</button>}>
      <Filter label="Find a release" among={releases.data} value={filter} onInput={setFilter} />
      <Loaded from={releases}>
        {(list) =>
          list.length === 0 ? (
            <Blank icon="tag" title="No releases yet">
              <p>
                A release names one version of all the files, to download or come back to. Git sees it as a
                tag.
              </p>
            </Blank>
          ) : (
            <ul class="box">{matching.slice(0, shownReleases).map(row)}</ul>
          )
        }
      </Loaded>
      {matching.length > shownReleases && <p class="muted">There are more. Type a part of the name.</p>}
    </Section>
  );
}

import { fullName } from '../../api/repos';
import { tell } from '../../components/Dialog';
import { Secret } from '../../components/Secret';
import { encodePath } from '../../paths';
import { links } from '../../routing/routes';
import { currentUser } from '../../state/user';
import { absolute } from '../../urls';
import type { RepoContext } from './context';

/** Shows the addresses at which other programs reach a repository. */
export function showConnect({ repo, place, onBranch }: RepoContext): void {
  const login = currentUser.value?.name ?? '';
  const name = encodePath(fullName(place));
  const branch =
    onBranch && place.ref && place.ref !== repo.default_branch ? `@${encodeURIComponent(place.ref)}` : '';
  tell(
    'Clone or connect',
    <>
      <Secret
        label="Git"
        value={absolute(`git/${name}.git`)}
        hint="For git clone, and any other git program."
      />
      <Secret
        label="WebDAV"
        value={absolute(`dav/${name}${branch}/`)}
        hint="A network drive for Finder, Windows Explorer, LibreOffice or rclone."
      />
      <Secret
        label="Command line"
        value={`cairn login --user ${login} ${absolute('./').slice(0, -1)}`}
        hint={`Then try: cairn ls ${fullName(place)}`}
      />
      <p>
        For git and WebDAV, sign in as <strong>{login}</strong>, with a token in place of your password.{' '}
        <a href={links.account}>Make a token</a>. Locks hold in all of these.
      </p>
    </>,
  );
}

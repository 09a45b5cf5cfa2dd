import { Blank } from '../../components/Blank';
import { links } from '../../routing/routes';
import type { RepoContext } from './context';

export function Missing({ place, onBranch }: RepoContext) {
  if (!onBranch) {
    return (
      <Blank icon="branch" title={`Nothing is here on ${place.ref ?? 'the default branch'}`}>
        <p>The branch may have been deleted. Choose another one above.</p>
      </Blank>
    );
  }
  return (
    <Blank icon="file" title="Nothing is at this path">
      <p>
        It may have been moved or deleted. <a href={links.place(place, 'history')}>Look in its history</a> for
        a version to restore, or <a href={links.place({ ...place, path: '' })}>go to the top folder</a>.
      </p>
    </Blank>
  );
}

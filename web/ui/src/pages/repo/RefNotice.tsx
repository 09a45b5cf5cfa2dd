import { Notice } from '../../components/Notice';
import { links } from '../../routing/routes';
import type { RepoContext } from './context';

export function RefNotice({ repo, place, entry, onBranch }: RepoContext) {
  if (onBranch || !entry) return null;
  return (
    <Notice
      tone="info"
      icon="history"
      actions={
        <a class="button" href={links.place({ ...place, ref: undefined })}>
          Go to {repo.default_branch}
        </a>
      }
    >
      This is a fixed version, so it cannot be changed. You can restore it from the history on a branch.
    </Notice>
  );
}

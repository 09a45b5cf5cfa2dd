import type { ComponentChildren } from 'preact';
import { type Grant, removeGrant, setGrant } from '../api/access';
import type { RepoName } from '../api/repos';
import { ask } from '../components/Dialog';
import { RoleChoice } from '../components/fields';
import { Menu } from '../components/Menu';
import { Row } from '../components/Row';

export const keyOf = ({ user, group }: Grant) => user ?? `@${group ?? ''}`;

interface Props {
  grant: Grant;
  /** Without it, the role cannot be changed. */
  repo?: RepoName;
  detail?: ComponentChildren;
  reload: () => void;
}

export function GrantRow({ grant, repo, detail, reload }: Props) {
  const who = grant.user ?? `group ${grant.group ?? ''}`;
  const askChange = (repo: RepoName) =>
    ask({
      title: `Role of ${who} in ${repo.repo}`,
      submit: 'Change role',
      body: <RoleChoice initial={grant.role} />,
      action: ({ text }) => setGrant(repo, grant, text('role')).then(reload),
    });
  const askRemove = (repo: RepoName) =>
    ask({
      title: `Remove the role of ${who} in ${repo.repo}?`,
      submit: 'Remove',
      danger: true,
      body: <p>Any role that they have in the whole tenant, or through another group, stays.</p>,
      action: () => removeGrant(repo, grant).then(reload),
    });

  return (
    <Row icon={grant.group ? 'people' : 'person'} title={grant.user ?? grant.group} detail={detail}>
      {grant.group && <span class="badge">group</span>}
      <span class="badge">{grant.role}</span>
      {repo && (
        <Menu label={`Role of ${who} in ${repo.repo}`}>
          <button onClick={() => askChange(repo)}>Change role</button>
          <button onClick={() => askRemove(repo)}>Remove</button>
        </Menu>
      )}
    </Row>
  );
}

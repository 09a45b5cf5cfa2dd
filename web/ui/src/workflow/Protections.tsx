import { useCallback } from 'preact/hooks';
import { listGroups } from '../api/access';
import type { RepoName } from '../api/repos';
import { listReviewers } from '../api/requests';
import { getProtections, protect, type Protection, unprotect } from '../api/workflow';
import { Blank } from '../components/Blank';
import { ask } from '../components/Dialog';
import { Field } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { Menu } from '../components/Menu';
import { Row } from '../components/Row';
import { Section } from '../components/Section';
import { useRepoSignals } from '../events/subscribe';
import { isAbout } from '../events/types';
import { plural } from '../format';
import type { RepoContext } from '../pages/repo/context';
import { useLoad } from '../state/useLoad';
import { Parties, partyName } from './Parties';

const inWords = (parties: string[]) => parties.map(partyName).join(', ') || 'Nobody';

function RuleFields({ name: { tenant, repo }, rule }: { name: RepoName; rule: Protection }) {
  const users = useLoad(useCallback(() => listReviewers({ tenant, repo }), [tenant, repo])).data ?? [];
  // An admin of only this repository cannot list the tenant's groups, and is offered none.
  const groups = useLoad(useCallback(() => listGroups(tenant), [tenant])).data ?? [];
  const among = [...groups.map(({ name }) => `group:${name}`), ...users.map((user) => `user:${user}`)];
  return (
    <>
      <Parties legend="Who may save directly" name="save" among={among} initial={rule.save} />
      <Parties legend="Who may merge" name="merge" among={among} initial={rule.merge} />
      <Field
        label="Approvals for a merge"
        name="approvals"
        type="number"
        required
        min={0}
        max={10}
        defaultValue={String(rule.approvals)}
        hint="An approval does not count if it is from someone who proposed or saved the changes."
      />
    </>
  );
}

/** Which branches are protected, and how. */
export function Protections({ place, repo: { role, default_branch } }: RepoContext) {
  const { tenant, repo } = place;
  const rules = useLoad(
    useCallback(async () => (await getProtections({ tenant, repo })).protections, [tenant, repo]),
  );
  useRepoSignals(place, (signal) => {
    if (isAbout(signal, 'protection')) rules.reload();
  });
  const isListed = (branch: string) => rules.data?.some((rule) => rule.branch === branch);

  const askRule = (old?: Protection) =>
    ask({
      title: old ? `Protection of ${old.branch}` : 'Protect a branch',
      submit: old ? 'Save' : 'Protect',
      body: (
        <>
          {!old && (
            <Field
              label="Branch"
              name="branch"
              required
              defaultValue={[place.ref, default_branch].find((branch) => branch && !isListed(branch))}
              hint="A name, or a pattern such as release/*."
            />
          )}
          <RuleFields
            name={place}
            rule={old ?? { branch: '', save: [], merge: ['role:editor'], approvals: 1 }}
          />
        </>
      ),
      action: ({ text, all }) =>
        protect(place, {
          branch: old?.branch ?? text('branch').trim(),
          save: all('save'),
          merge: all('merge'),
          approvals: Number(text('approvals')),
        }).then(rules.reload),
    });

  const askRemove = ({ branch }: Protection) =>
    ask({
      title: `Stop protecting ${branch}?`,
      submit: 'Stop protecting',
      danger: true,
      body: (
        <p>
          Unless another protection applies, every editor can then save there, and merge without approval.
        </p>
      ),
      action: () => unprotect(place, branch).then(rules.reload),
    });

  const isAdmin = role === 'admin';
  return (
    <Section
      title="Protected branches"
      actions={isAdmin && rules.data && <button onClick={() => askRule()}>Protect a branch</button>}
    >
      <p class="muted">
        These rules hold in the browser, in Office, in git and in scripts, and for admins too. Where several
        match a branch, all hold.
      </p>
      <Loaded from={rules}>
        {(list) =>
          list.length === 0 ? (
            <Blank icon="shield" title="No branch is protected">
              <p>Every editor can save on any branch, and merge without approval.</p>
            </Blank>
          ) : (
            <ul class="box">
              {list.map((rule) => (
                <Row
                  key={rule.branch}
                  icon="shield"
                  title={rule.branch}
                  detail={`Save directly: ${inWords(rule.save)} · Merge: ${inWords(rule.merge)} · ${plural(rule.approvals, 'approval')}`}
                >
                  {isAdmin && (
                    <Menu label={`Actions for ${rule.branch}`}>
                      <button onClick={() => askRule(rule)}>Change</button>
                      <button onClick={() => askRemove(rule)}>Stop protecting</button>
                    </Menu>
                  )}
                </Row>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

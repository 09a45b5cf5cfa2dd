import { createRepo } from '../../api/repos';
import { Blank } from '../../components/Blank';
import { Form } from '../../components/Form';
import { navigate } from '../../routing/navigation';
import { links } from '../../routing/routes';

/** What a tenant without repositories shows. */
export function FirstSteps({ tenant, mayCreate }: { tenant: string; mayCreate: boolean }) {
  const createSample = async () => {
    const root = { tenant, repo: 'sample', path: '' };
    await createRepo(root, true);
    navigate(links.place(root));
  };
  return (
    <Blank icon="repo" title="No repositories yet">
      <p>A repository holds files and all their versions.{!mayCreate && ' Ask an editor to create one.'}</p>
      {mayCreate && (
        <>
          <p>
            To look around first, try the sample: a lender’s rules, decision table, process, documents and
            pictures.
          </p>
          <Form submit="Start with the sample project" action={createSample} />
        </>
      )}
    </Blank>
  );
}

import { Page } from '../../components/Section';
import { Members } from './Members';
import { Trash } from './Trash';

export function TenantPage({ tenant }: { tenant: string }) {
  return (
    <Page title={`Tenant ${tenant}`}>
      <Members tenant={tenant} />
      <Trash tenant={tenant} />
    </Page>
  );
}

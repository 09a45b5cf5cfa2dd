import type { ComponentChildren } from 'preact';
import { TenantAccess } from '../../access/TenantAccess';
import type { User } from '../../api/accounts';
import type { TenantDetails } from '../../api/policy';
import { TenantStyle } from '../../look/TenantStyle';
import { Admission } from '../admin/Admission';
import { Members } from '../admin/Members';
import { Trash } from '../admin/Trash';
import { Audit } from '../audit/Audit';
import { Policy } from './Policy';
import { isDeleted } from './standing';
import { Storage } from './Storage';
import { Usage } from './Usage';

export interface TabProps {
  user: User;
  tenant: TenantDetails;
  /** Reads the tenant again. */
  reload: () => void;
}

interface Tab {
  /** Its name in the address. */
  id: string;
  text: string;
  offered?: (props: TabProps) => boolean;
  content: (props: TabProps) => ComponentChildren;
}

/** The parts of a tenant's page. The first that is offered opens by default. */
export const tabs: Tab[] = [
  {
    id: 'members',
    text: 'Members and trash',
    offered: ({ tenant }) => tenant.role === 'admin' && !isDeleted(tenant),
    content: ({ tenant }) => (
      <>
        <Members tenant={tenant.name} />
        {tenant.state === 'active' && <Trash tenant={tenant.name} />}
      </>
    ),
  },
  {
    id: 'access',
    text: 'Groups and roles',
    offered: ({ tenant }) => tenant.role === 'admin' && tenant.state === 'active',
    content: ({ tenant }) => <TenantAccess tenant={tenant.name} />,
  },
  { id: 'policy', text: 'Policy', content: (props) => <Policy {...props} /> },
  {
    id: 'style',
    text: 'Style',
    offered: ({ user, tenant }) => user.operator && !isDeleted(tenant),
    content: ({ tenant }) => <TenantStyle tenant={tenant.name} />,
  },
  {
    id: 'usage',
    text: 'Usage',
    offered: ({ tenant }) => tenant.role === 'admin' && tenant.state !== 'erasing',
    content: (props) => <Usage {...props} />,
  },
  {
    id: 'quota',
    text: 'Quota',
    offered: ({ tenant }) => tenant.role === 'admin' && tenant.state === 'active',
    content: ({ tenant, reload }) => <Storage tenant={tenant} reload={reload} />,
  },
  {
    id: 'admission',
    text: 'Admission',
    offered: ({ tenant }) => tenant.role === 'admin' && !isDeleted(tenant),
    content: ({ tenant }) => <Admission tenant={tenant.name} />,
  },
  {
    id: 'audit',
    text: 'Audit',
    offered: ({ tenant }) => tenant.role === 'admin',
    content: ({ tenant }) => <Audit tenant={tenant.name} />,
  },
];

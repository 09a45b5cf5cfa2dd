import { signOut, type User } from './api/accounts';
import { toApiError } from './api/error';
import { tell } from './components/Dialog';
import { Menu } from './components/Menu';
import { Failure } from './components/Notice';
import { documents, leaveDocuments } from './editor/documents';
import logo from './logo.svg';
import { TenantSwitcher } from './pages/home/TenantPicker';
import { navigate } from './routing/navigation';
import { links, type Route } from './routing/routes';
import { SearchBox } from './search/SearchBox';
import { useStore } from './state/store';
import { chosenTenant, ownTenants } from './state/tenant';
import { theme, themes } from './state/theme';
import { signedInAs } from './state/user';

async function leave(): Promise<void> {
  navigate(links.home);
  await leaveDocuments();
  if (
    documents.value.length > 0 &&
    !confirm('Some of your typing has not reached the server. Sign out and lose it?')
  )
    return;
  try {
    await signOut();
    signedInAs(null);
    chosenTenant.set('');
    ownTenants.set([]);
  } catch (error) {
    tell('You are still signed in', <Failure error={toApiError(error)} />);
  }
}

const forAll = [
  ['reviews', 'Reviews'],
  ['locks', 'Locks'],
  ['topics', 'Topics'],
] as const;
const forOperators = [
  ['tenants', 'Tenants'],
  ['users', 'Users'],
  ['styles', 'Styles'],
  ['audit', 'Audit'],
  ['nodes', 'Nodes'],
  ['cells', 'Cells'],
  ['blocks', 'Storage'],
] as const;

function skipToContent(): void {
  const content = document.querySelector<HTMLElement>('.repo-body') ?? document.querySelector('main');
  content?.setAttribute('tabindex', '-1');
  content?.addEventListener('blur', () => content.removeAttribute('tabindex'), { once: true });
  content?.focus();
}

export function Header({ user, route }: { user: User; route: Route }) {
  const chosenTheme = useStore(theme);
  const linksTo = (pages: typeof forAll | typeof forOperators, className?: string) =>
    pages.map(([page, name]) => (
      <a key={page} class={className} href={links[page]} aria-current={route.page === page && 'page'}>
        {name}
      </a>
    ));
  return (
    <header class="site-header">
      <button class="skip" onClick={skipToContent}>
        Skip to the content
      </button>
      <a class="brand" href={links.home} aria-label="Cairn home">
        <img src={logo} alt="" width={28} height={28} />
        <span class="wide-only">Cairn</span>
      </a>
      <TenantSwitcher user={user} route={route} />
      <SearchBox route={route} />
      <nav class="wide-only" aria-label="Site">
        {linksTo(forAll, 'button quiet')}
      </nav>
      {user.operator && (
        <div class="wide-only">
          <Menu label="Operate" text="Operate" icon="server">
            {linksTo(forOperators)}
          </Menu>
        </div>
      )}
      <Menu label={`Account of ${user.name}`} text={user.name} icon="person">
        <a href={links.account}>Your account</a>
        {linksTo(forAll, 'narrow-only')}
        {user.operator && linksTo(forOperators, 'narrow-only')}
        <hr />
        {themes.map(([value, name]) => (
          <button key={value} aria-current={value === chosenTheme} onClick={() => theme.set(value)}>
            {name}
          </button>
        ))}
        <hr />
        <button onClick={() => void leave()}>Sign out</button>
      </Menu>
    </header>
  );
}

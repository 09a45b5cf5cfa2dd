import { signOut, type User } from './api/accounts';
import { toApiError } from './api/error';
import { tell } from './components/Dialog';
import { Icon } from './components/Icon';
import { Menu } from './components/Menu';
import { Failure } from './components/Notice';
import logo from './logo.svg';
import { navigate } from './routing/navigation';
import { links, type Route } from './routing/routes';
import { signedInAs } from './state/user';

async function leave(): Promise<void> {
  if (!navigate(links.home)) return;
  try {
    await signOut();
    signedInAs(null);
  } catch (error) {
    tell('You are still signed in', <Failure error={toApiError(error)} />);
  }
}

export function Header({ user, route }: { user: User; route: Route }) {
  const current = route.page === 'search' ? route : undefined;
  return (
    <header class="site-header">
      <a class="brand" href={links.home} aria-label="Cairn home">
        <img src={logo} alt="" width={28} height={28} />
        <span class="wide-only">Cairn</span>
      </a>
      <form
        role="search"
        onSubmit={(event) => {
          event.preventDefault();
          const q = event.currentTarget.querySelector('input')?.value.trim();
          if (q) navigate(links.search(q, current?.repo));
        }}
      >
        <Icon name="search" />
        <input
          key={current?.q}
          type="search"
          aria-label="Search"
          placeholder="Search"
          defaultValue={current?.q}
        />
      </form>
      {user.operator && (
        <a class="button quiet" href={links.users}>
          Users
        </a>
      )}
      <Menu label={`Account of ${user.name}`} text={user.name} icon="person">
        <a href={links.account}>Your account</a>
        <button onClick={() => void leave()}>Sign out</button>
      </Menu>
    </header>
  );
}

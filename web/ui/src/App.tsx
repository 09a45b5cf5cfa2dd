import { type User, whoAmI } from './api/accounts';
import { credentialsRefused } from './api/http';
import { Blank } from './components/Blank';
import { DialogHost } from './components/Dialog';
import { lazy } from './components/lazy';
import { Loaded, Loading } from './components/Loaded';
import { Page } from './components/Section';
import { ToastHost } from './components/Toast';
import { Header } from './Header';
import { useLook } from './look/useLook';
import { Home } from './pages/home/Home';
import { RepoPage } from './pages/repo/RepoPage';
import { SignIn, SignInAgain } from './pages/SignIn';
import { Welcome } from './pages/Welcome';
import { visit } from './routing/navigation';
import { links, type Route } from './routing/routes';
import { useStore } from './state/store';
import { useLoad } from './state/useLoad';
import { currentUser, signedInAs } from './state/user';
import { Tray } from './upload/Tray';

const Account = lazy(async () => (await import('./pages/Account')).Account);
const BlocksPage = lazy(async () => (await import('./pages/blocks/BlocksPage')).BlocksPage);
const AuditPage = lazy(async () => (await import('./pages/audit/Audit')).AuditPage);
const Cells = lazy(async () => (await import('./pages/admin/Cells')).Cells);
const LocksPage = lazy(async () => (await import('./locks/LocksPage')).LocksPage);
const Nodes = lazy(async () => (await import('./pages/admin/Nodes')).Nodes);
const SubscriptionsPage = lazy(
  async () => (await import('./pages/subscriptions/SubscriptionsPage')).SubscriptionsPage,
);
const ReviewsPage = lazy(async () => (await import('./requests/ReviewsPage')).ReviewsPage);
const SearchPage = lazy(async () => (await import('./search/SearchPage')).SearchPage);
const StylesPage = lazy(async () => (await import('./look/StylesPage')).StylesPage);
const TenantPage = lazy(async () => (await import('./pages/admin/TenantPage')).TenantPage);
const TenantsPage = lazy(async () => (await import('./pages/tenants/TenantsPage')).TenantsPage);
const TopicsPage = lazy(async () => (await import('./pages/topics/TopicsPage')).TopicsPage);
const Users = lazy(async () => (await import('./pages/admin/Users')).Users);

async function findUser(): Promise<boolean> {
  const user = await whoAmI();
  if (currentUser.value === undefined) signedInAs(user);
  return true;
}

export function App() {
  const { id, route } = useStore(visit);
  const user = useStore(currentUser);
  const refused = useStore(credentialsRefused);
  const start = useLoad(findUser);
  const dressed = useLook(user, route);

  if (route.page === 'welcome') return <Welcome key={id} token={route.token} />;
  if (user === null) return <SignIn />;
  if (user === undefined || !dressed) {
    return (
      <main class="page">
        <Loaded from={start}>{() => <Loading />}</Loaded>
      </main>
    );
  }
  return (
    <div class="app" key={user.name}>
      <Header user={user} route={route} />
      {/* A repository's frame stays while its pages change, and a search's results until the next arrive. */}
      <main key={route.page === 'repo' || route.page === 'search' ? route.page : id}>
        <Content user={user} route={route} visitId={id} />
      </main>
      <Tray user={user.name} />
      <ToastHost />
      <DialogHost />
      {refused && <SignInAgain user={user} />}
    </div>
  );
}

function Content({ user, route, visitId }: { user: User; route: Route; visitId: number }) {
  switch (route.page) {
    case 'home':
      return <Home user={user} />;
    case 'account':
      return <Account user={user} />;
    case 'reviews':
      return <ReviewsPage />;
    case 'locks':
      return <LocksPage user={user} />;
    case 'topics':
      return <TopicsPage user={user} tenant={route.tenant} pattern={route.pattern} />;
    case 'users':
      return <Users user={user} />;
    case 'blocks':
      return <BlocksPage />;
    case 'audit':
      return <AuditPage />;
    case 'cells':
      return <Cells />;
    case 'nodes':
      return <Nodes />;
    case 'subscriptions':
      return <SubscriptionsPage user={user} tenant={route.tenant} name={route.name} />;
    case 'tenant':
      return <TenantPage user={user} tenant={route.tenant} tab={route.tab} />;
    case 'styles':
      return <StylesPage name={route.name} />;
    case 'tenants':
      return <TenantsPage />;
    case 'search':
      return <SearchPage search={route.search} visitId={visitId} />;
    case 'repo':
      return (
        <RepoPage user={user} place={route.place} view={route.view} params={route.params} visitId={visitId} />
      );
    default:
      return (
        <Page title="Page not found">
          <Blank icon="search" title="There is no page at this address">
            <a href={links.home}>Go to your repositories</a>
          </Blank>
        </Page>
      );
  }
}

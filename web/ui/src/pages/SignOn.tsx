import { useEffect, useState } from 'preact/hooks';
import { whoAmI } from '../api/accounts';
import { getSignOn } from '../api/signOn';
import { Notice } from '../components/Notice';
import { correctAddress } from '../routing/navigation';
import { useLoad } from '../state/useLoad';
import { signedInAs } from '../state/user';
import { absolute, withQuery } from '../urls';

/** What the server's word in `#sso=` stands for. */
const failures = new Map([
  ['away', 'The sign-on provider does not answer. Try again shortly, or tell an operator.'],
  ['denied', 'The provider did not sign you in. Try again, or ask its administrator.'],
  ['expired', 'The sign-on took too long, or was begun in another browser. Try again.'],
  [
    'rejected',
    'The provider’s answer was not accepted. Try again. An operator finds the reason in the audit.',
  ],
  ['disabled', 'Your account is disabled. Ask an operator.'],
  ['read_only', 'Cairn is read-only for maintenance, so your account cannot be updated. Try again later.'],
  ['insecure', 'Signing on needs HTTPS. Open Cairn at its https address.'],
  ['failed', 'The sign-on failed. Try again shortly, or tell an operator.'],
]);

function useFailure(): string | undefined {
  const [failure] = useState(() => failures.get(/^#sso=(.*)/.exec(location.hash)?.[1] ?? ''));
  useEffect(() => {
    if (failure) correctAddress(location.pathname + location.search);
  }, [failure]);
  return failure;
}

/** Notices a sign-on in another tab, whose cookie is this tab's too. */
function useSessionFromElsewhere(wanted: boolean): void {
  useEffect(() => {
    if (!wanted) return undefined;
    const look = () =>
      void whoAmI().then(
        (user) => user && signedInAs(user),
        () => undefined,
      );
    const timer = setInterval(look, 2000);
    addEventListener('focus', look);
    return () => {
      clearInterval(timer);
      removeEventListener('focus', look);
    };
  }, [wanted]);
}

/** The way in through the provider, if there is one. `aside` leaves this page as it is, with what was typed. */
export function SignOn({ aside = false }: { aside?: boolean }) {
  const { data: provider } = useLoad(getSignOn);
  const failure = useFailure();
  const [opened, setOpened] = useState(false);
  useSessionFromElsewhere(aside && opened);
  if (!provider?.enabled) return null;
  const here = location.href.slice(absolute('./').length);
  return (
    <>
      {failure && <Notice tone="error">{failure}</Notice>}
      <a
        class="button"
        href={withQuery(provider.start, { return: aside ? undefined : here })}
        target={aside ? '_blank' : '_self'}
        rel="noreferrer"
        onClick={() => setOpened(true)}
      >
        Sign in with {provider.name}
      </a>
      <p class="muted small">Or use a Cairn password:</p>
    </>
  );
}

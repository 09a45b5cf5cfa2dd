import { createProposal } from '../api/requests';
import { ask } from '../components/Dialog';
import { baseName } from '../paths';
import { WordingFields, wordingOf } from '../requests/WordingFields';
import { requestLink } from '../requests/words';
import { navigate } from '../routing/navigation';
import { nameIn } from '../state/user';
import type { OpenDocument } from './documents';

const base64Of = (bytes: Uint8Array) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));

/** Saves the unsaved text on a branch of its own, as a change request. The file itself stays as it is. */
export function askPropose(open: OpenDocument): void {
  const { session, place } = open;
  const title =
    open.message.trim() || `${session.state.value.isNew ? 'Add' : 'Change'} ${baseName(place.path)}`;
  ask({
    title: 'Save as a proposal',
    submit: 'Propose it',
    body: (
      <>
        <p>Your colleagues can review it. The file on {place.ref} changes only when it is merged.</p>
        <WordingFields repo={place} author={nameIn(place.tenant)} initial={{ title }} />
      </>
    ),
    async action(values) {
      const request = await session.handOff(({ path, base, bytes }) =>
        createProposal(open.place, wordingOf(values), {
          op: 'put',
          path,
          if_match: base,
          content_base64: base64Of(bytes),
        }),
      );
      open.message = '';
      navigate(requestLink(request, 'files'));
    },
  });
}

/** The ways to edit a file outside the browser, and to bring it back. */

import { useLayoutEffect } from 'preact/hooks';
import { ApiError, toApiError } from '../../api/error';
import { downloadUrl, type Place, type Stat } from '../../api/files';
import { listLocks, releaseLock, takeLock } from '../../api/locks';
import { createOfficeLink } from '../../api/office';
import { ask, tell } from '../../components/Dialog';
import { Field } from '../../components/Form';
import { Progress } from '../../components/Progress';
import { Secret } from '../../components/Secret';
import { toast } from '../../components/Toast';
import { download } from '../../download';
import { attempt } from '../../locks/actions';
import { downloadClaim, isDownload } from '../../locks/describe';
import { reloadLocks } from '../../locks/useLocks';
import { baseName } from '../../paths';
import { Store, useStore } from '../../state/store';
import { nameIn } from '../../state/user';
import { retrying } from '../../upload/retry';
import { uploadFile } from '../../upload/uploadFile';
import { offerBranch } from '../../workflow/guard';

/** The lock comes first, so that what is downloaded stays the newest version. */
export function lockAndDownload(place: Place): void {
  if (offerBranch(place)) return;
  const locked = takeLock(place, downloadClaim);
  attempt(
    place,
    'The file was not locked',
    locked.then(() => download(downloadUrl(place), baseName(place.path))),
  );
}

async function releaseDownload(place: Place): Promise<void> {
  const locks = await listLocks(place);
  if (locks.some((lock) => isDownload(lock) && lock.owner === nameIn(place.tenant)))
    await releaseLock(place, downloadClaim.hold);
}

function Sending({
  progress,
  onGone,
}: {
  progress: Store<[number, number] | undefined>;
  onGone: () => void;
}) {
  const sent = useStore(progress);
  useLayoutEffect(() => onGone, [onGone]);
  return sent ? <Progress label="Uploading" done={sent[0]} total={sent[1]} /> : null;
}

/** Replaces the version that is on screen, and no later one. */
export function askNewVersion(place: Place, version: Stat): void {
  if (offerBranch(place)) return;
  const progress = new Store<[number, number] | undefined>(undefined);
  const cancelled = new AbortController();
  ask({
    title: `Upload a new version of ${version.name}`,
    submit: 'Upload',
    body: (
      <>
        <Field
          label="File"
          name="file"
          type="file"
          required
          hint="It keeps its present name, and its history."
        />
        <Field label="What changed? (optional)" name="message" maxLength={500} />
        <Sending progress={progress} onGone={() => cancelled.abort()} />
      </>
    ),
    async action({ text, files }) {
      const [file] = files('file');
      if (!file) return;
      try {
        await uploadFile({
          repo: place,
          ref: place.ref,
          path: place.path,
          file,
          ifMatch: version.id,
          message: text('message').trim() || undefined,
          onProgress: (sent, total) => progress.set([sent, total]),
          signal: cancelled.signal,
        });
      } catch (error) {
        if (toApiError(error).status !== 412) throw error;
        throw new ApiError(412, {
          detail:
            'Somebody has just changed this file, so nothing was replaced. Cancel, look at their version, then upload again.',
        });
      } finally {
        progress.set(undefined);
      }
      toast('The new version is saved');
      // If this fails, the page goes on showing the lock, with a button that releases it.
      void retrying(() => releaseDownload(place)).then(
        () => reloadLocks(place),
        () => undefined,
      );
    },
  });
}

const officeApps = [
  { name: 'Word', scheme: 'ms-word', files: /\.(doc[xm]?|dot[xm]|odt|rtf)$/i },
  { name: 'Excel', scheme: 'ms-excel', files: /\.(xls[xmb]?|xlt[xm]|ods)$/i },
  { name: 'PowerPoint', scheme: 'ms-powerpoint', files: /\.(ppt[xm]?|pot[xm]|odp)$/i },
  { name: 'Visio', scheme: 'ms-visio', files: /\.vsd[xm]?$/i },
];

export const officeAppFor = (path: string) => officeApps.find(({ files }) => files.test(path));

export function openInOffice(place: Place, app: (typeof officeApps)[number]): void {
  if (offerBranch(place)) return;
  const offer = ({ url, expires }: { url: string; expires: string }) => {
    const until = new Date(expires).toLocaleString('en', { timeStyle: 'short' });
    tell(
      `Open ${baseName(place.path)} in Office`,
      <>
        <p>The file is locked while you have it open there, and each save there is a new version here.</p>
        <div class="bar">
          <a class="button primary" href={`${app.scheme}:ofe|u|${url}`}>
            Open in {app.name}
          </a>
          <a class="button" href={`vnd.libreoffice.command:ofe|u|${url}`}>
            Open in LibreOffice
          </a>
        </div>
        <Secret
          label="Link"
          value={url}
          hint={`If nothing opens, paste this into the program’s Open dialog before ${until}. It works as you, so do not share it.`}
        />
      </>,
    );
  };
  attempt(place, 'No link for Office was made', createOfficeLink(place).then(offer));
}

import alert from '@primer/octicons/build/svg/alert-16.svg?raw';
import binary from '@primer/octicons/build/svg/file-binary-16.svg?raw';
import branch from '@primer/octicons/build/svg/git-branch-16.svg?raw';
import caret from '@primer/octicons/build/svg/triangle-down-16.svg?raw';
import check from '@primer/octicons/build/svg/check-16.svg?raw';
import dir from '@primer/octicons/build/svg/file-directory-fill-16.svg?raw';
import download from '@primer/octicons/build/svg/download-16.svg?raw';
import file from '@primer/octicons/build/svg/file-16.svg?raw';
import history from '@primer/octicons/build/svg/history-16.svg?raw';
import info from '@primer/octicons/build/svg/info-16.svg?raw';
import lock from '@primer/octicons/build/svg/lock-16.svg?raw';
import more from '@primer/octicons/build/svg/kebab-horizontal-16.svg?raw';
import pencil from '@primer/octicons/build/svg/pencil-16.svg?raw';
import person from '@primer/octicons/build/svg/person-16.svg?raw';
import plus from '@primer/octicons/build/svg/plus-16.svg?raw';
import repo from '@primer/octicons/build/svg/repo-16.svg?raw';
import search from '@primer/octicons/build/svg/search-16.svg?raw';
import submodule from '@primer/octicons/build/svg/file-submodule-16.svg?raw';
import symlink from '@primer/octicons/build/svg/file-symlink-file-16.svg?raw';
import upload from '@primer/octicons/build/svg/upload-16.svg?raw';

const icons = {
  alert,
  binary,
  branch,
  caret,
  check,
  dir,
  download,
  file,
  history,
  info,
  lock,
  more,
  pencil,
  person,
  plus,
  repo,
  search,
  submodule,
  symlink,
  upload,
};

export type IconName = keyof typeof icons;

export function Icon({ name }: { name: IconName }) {
  return (
    <span class={`icon icon-${name}`} aria-hidden="true" dangerouslySetInnerHTML={{ __html: icons[name] }} />
  );
}

import alert from '@primer/octicons/build/svg/alert-16.svg?raw';
import binary from '@primer/octicons/build/svg/file-binary-16.svg?raw';
import book from '@primer/octicons/build/svg/book-16.svg?raw';
import branch from '@primer/octicons/build/svg/git-branch-16.svg?raw';
import caret from '@primer/octicons/build/svg/triangle-down-16.svg?raw';
import check from '@primer/octicons/build/svg/check-16.svg?raw';
import chevronDown from '@primer/octicons/build/svg/chevron-down-16.svg?raw';
import chevronRight from '@primer/octicons/build/svg/chevron-right-16.svg?raw';
import code from '@primer/octicons/build/svg/code-16.svg?raw';
import comment from '@primer/octicons/build/svg/comment-16.svg?raw';
import copy from '@primer/octicons/build/svg/copy-16.svg?raw';
import dir from '@primer/octicons/build/svg/file-directory-fill-16.svg?raw';
import dirOpen from '@primer/octicons/build/svg/file-directory-open-fill-16.svg?raw';
import download from '@primer/octicons/build/svg/download-16.svg?raw';
import eye from '@primer/octicons/build/svg/eye-16.svg?raw';
import file from '@primer/octicons/build/svg/file-16.svg?raw';
import history from '@primer/octicons/build/svg/history-16.svg?raw';
import image from '@primer/octicons/build/svg/image-16.svg?raw';
import info from '@primer/octicons/build/svg/info-16.svg?raw';
import link from '@primer/octicons/build/svg/link-16.svg?raw';
import lock from '@primer/octicons/build/svg/lock-16.svg?raw';
import merge from '@primer/octicons/build/svg/git-merge-16.svg?raw';
import more from '@primer/octicons/build/svg/kebab-horizontal-16.svg?raw';
import moved from '@primer/octicons/build/svg/file-moved-16.svg?raw';
import pencil from '@primer/octicons/build/svg/pencil-16.svg?raw';
import people from '@primer/octicons/build/svg/people-16.svg?raw';
import person from '@primer/octicons/build/svg/person-16.svg?raw';
import plus from '@primer/octicons/build/svg/plus-16.svg?raw';
import pulse from '@primer/octicons/build/svg/pulse-16.svg?raw';
import repo from '@primer/octicons/build/svg/repo-16.svg?raw';
import request from '@primer/octicons/build/svg/git-pull-request-16.svg?raw';
import requestClosed from '@primer/octicons/build/svg/git-pull-request-closed-16.svg?raw';
import search from '@primer/octicons/build/svg/search-16.svg?raw';
import server from '@primer/octicons/build/svg/server-16.svg?raw';
import shield from '@primer/octicons/build/svg/shield-lock-16.svg?raw';
import sidebar from '@primer/octicons/build/svg/sidebar-collapse-16.svg?raw';
import submodule from '@primer/octicons/build/svg/file-submodule-16.svg?raw';
import symlink from '@primer/octicons/build/svg/file-symlink-file-16.svg?raw';
import table from '@primer/octicons/build/svg/table-16.svg?raw';
import tag from '@primer/octicons/build/svg/tag-16.svg?raw';
import trash from '@primer/octicons/build/svg/trash-16.svg?raw';
import unlock from '@primer/octicons/build/svg/unlock-16.svg?raw';
import up from '@primer/octicons/build/svg/arrow-up-16.svg?raw';
import upload from '@primer/octicons/build/svg/upload-16.svg?raw';
import x from '@primer/octicons/build/svg/x-16.svg?raw';
import zip from '@primer/octicons/build/svg/file-zip-16.svg?raw';

const icons = {
  alert,
  binary,
  book,
  branch,
  caret,
  check,
  chevronDown,
  chevronRight,
  code,
  comment,
  copy,
  dir,
  dirOpen,
  download,
  eye,
  file,
  history,
  image,
  info,
  link,
  lock,
  merge,
  more,
  moved,
  pencil,
  people,
  person,
  plus,
  pulse,
  repo,
  request,
  requestClosed,
  search,
  server,
  shield,
  sidebar,
  submodule,
  symlink,
  table,
  tag,
  trash,
  unlock,
  up,
  upload,
  x,
  zip,
};

export type IconName = keyof typeof icons;

export function Icon({ name }: { name: IconName }) {
  return (
    <span class={`icon icon-${name}`} aria-hidden="true" dangerouslySetInnerHTML={{ __html: icons[name] }} />
  );
}

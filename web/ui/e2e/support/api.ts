import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { encodePath } from '../../src/paths';

export const adminToken = 'token-for-browser-tests';
export const password = 'correct horse';

/** Calls the API as admin, and fails unless that succeeds. */
export async function asAdmin<T>(base: string, method: string, path: string, json?: unknown): Promise<T> {
  const response = await fetch(`${base}api/v1/${path}`, {
    method,
    headers: { Authorization: `Bearer ${adminToken}`, 'Content-Type': 'application/json' },
    body: JSON.stringify(json),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
  return JSON.parse(text || 'null') as T;
}

/** A repository of the tenant `default`, changed as admin and inspected with stock git. */
export class TestRepo {
  constructor(
    private readonly base: string,
    private readonly gitDir: string,
    readonly name: string,
  ) {}

  call<T>(method: string, path: string, json?: unknown): Promise<T> {
    return asAdmin(this.base, method, `repos/default/${this.name}/${path}`, json);
  }

  async change(...changes: object[]): Promise<void> {
    await this.call('POST', 'commits', { message: 'Set up', changes });
  }

  create(files: Record<string, string | Buffer>): Promise<void> {
    return this.change(
      ...Object.entries(files).map(([path, content]) => ({
        op: 'put',
        path,
        content_base64: Buffer.from(content).toString('base64'),
      })),
    );
  }

  async locks(): Promise<string[]> {
    const { locks } = await this.call<{ locks: { owner: string; path: string }[] }>('GET', 'locks');
    return locks.map(({ owner, path }) => `${owner} ${path}`);
  }

  git(...args: string[]): Buffer {
    return execFileSync('git', ['--git-dir', join(this.gitDir, 'default', `${this.name}.git`), ...args]);
  }

  text(path: string, ref = 'main'): string {
    return this.git('cat-file', 'blob', `${ref}:${path}`).toString();
  }

  paths(): string[] {
    return this.git('ls-tree', '-rz', '--name-only', 'main').toString().split('\0').slice(0, -1);
  }

  /** The page of a path, relative to a node's address. */
  page(path = ''): string {
    return `ui/default/${this.name}/${encodePath(path)}`;
  }
}

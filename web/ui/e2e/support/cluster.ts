import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';

export interface Node {
  /** Ends with a slash. */
  url: string;
  output: () => string;
  /** Ends the node as a power cut would. */
  kill: () => Promise<void>;
  /** Has the node take connections and answer none, until the cluster stops. */
  hang: () => void;
}

/** Real node processes on one temporary git directory. */
export class Cluster {
  private readonly folder = mkdtempSync(join(tmpdir(), 'cairn-ui-'));
  private readonly processes: ChildProcess[] = [];
  readonly gitDir = join(this.folder, 'git');

  async start(name: string, env: Record<string, string> = {}): Promise<Node> {
    const flags = ['--git-dir', this.gitDir, '--cache-dir', join(this.folder, name), '--node', name];
    const child = spawn(process.env.CAIRN_BIN ?? 'cairn', ['serve', ...flags, '--listen', '127.0.0.1:0'], {
      env: { PATH: process.env.PATH, ...env },
    });
    this.processes.push(child);
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (chunk) => (output += String(chunk)));

    const serving = /Cairn is serving on (\S+)\s/;
    await expect.poll(() => output, { intervals: [20], timeout: 30_000 }).toMatch(serving);
    const kill = async () => {
      child.kill('SIGKILL');
      await once(child, 'exit');
    };
    const hang = () => void child.kill('SIGSTOP');
    return { kill, hang, url: new URL(serving.exec(output)?.[1] ?? '').href, output: () => output };
  }

  async stop(): Promise<void> {
    const running = this.processes.filter((child) => child.exitCode === null && child.signalCode === null);
    for (const child of running) {
      child.kill('SIGTERM');
      child.kill('SIGCONT');
    }
    await Promise.all(running.map((child) => once(child, 'exit')));
    rmSync(this.folder, { recursive: true });
  }
}

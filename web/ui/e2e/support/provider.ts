import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

interface Wish {
  /** Addresses of Cairn. */
  allow?: string[];
  people?: { login: string; name?: string; groups?: string[] }[];
}

export const providerPassword = 'password-for-tests';

/** Runs the real OpenID Connect provider of cmd/internal/testidp. `env` makes a node trust it. */
export async function startProvider() {
  const child = spawn('go', ['run', './cmd/internal/testidp/serve'], {
    cwd: join(import.meta.dirname, '../../../..'),
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(child, 'exit');
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const answer = async () => {
    const line = await lines.next();
    if (line.done) throw new Error('The provider has stopped.');
    return line.value;
  };
  return {
    env: {
      CAIRN_OIDC_ISSUER: await answer(),
      CAIRN_OIDC_CLIENT_ID: 'cairn',
      CAIRN_OIDC_CLIENT_SECRET: 'secret-for-tests',
      CAIRN_OIDC_SCOPES: 'openid',
      CAIRN_OIDC_NAME: 'Acme ID',
    },
    async set(wish: Wish) {
      child.stdin.write(JSON.stringify(wish) + '\n');
      await answer();
    },
    async stop() {
      child.stdin.end();
      await ended;
    },
  };
}

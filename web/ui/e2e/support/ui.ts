import { expect, type Locator, type Page } from '@playwright/test';
import { password } from './api';

export const button = (within: Page | Locator, name: string) =>
  within.getByRole('button', { name, exact: true });
export const link = (within: Page | Locator, name: string) => within.getByRole('link', { name, exact: true });
export const editor = (page: Page) => page.locator('.cm-content');

export async function expectEditable(page: Page, editable = true): Promise<void> {
  await expect(editor(page)).toHaveAttribute('contenteditable', String(editable));
}

/** Opens a file, and waits until it takes typing without a click. */
export async function openFile(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await expectEditable(page);
  await expect(editor(page)).toBeFocused();
}

export async function save(page: Page): Promise<void> {
  await expect(page.getByText('Unsaved changes')).toBeVisible();
  await page.keyboard.press('Control+s');
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();
}

/** Fills in fields by their labels, in the open dialog if there is one, and presses a button. */
export async function submit(page: Page, name: string, fields: Record<string, string> = {}): Promise<void> {
  const form = page.locator('form', { has: button(page, name) });
  for (const [label, value] of Object.entries(fields))
    await form.getByLabel(label, { exact: true }).fill(value);
  await button(form, name).click();
}

export async function choose(page: Page, menu: string, item: string): Promise<void> {
  await button(page, menu).click();
  await page.locator('.menu-items').getByText(item, { exact: true }).click();
}

export function signIn(page: Page, name: string, secret = password): Promise<void> {
  return submit(page, 'Sign in', { 'User name': name, Password: secret });
}

export async function search(page: Page, words: string): Promise<void> {
  await page.getByRole('searchbox').fill(words);
  await page.keyboard.press('Enter');
}

/**
 * Keeps back the page's requests to matching addresses until `release`. `reached` waits for the first.
 * It wraps fetch, because a route that is added to a loaded page can miss the next request.
 */
export async function delay(page: Page, method: string, address: RegExp) {
  const gate = await page.evaluateHandle(
    ([method, address]) => {
      const gate = { reached: Promise.withResolvers<undefined>(), open: Promise.withResolvers<undefined>() };
      const send = fetch;
      window.fetch = async (url, options) => {
        if (options?.method === method && typeof url === 'string' && address.test(url)) {
          gate.reached.resolve(undefined);
          await gate.open.promise;
        }
        return send(url, options);
      };
      return gate;
    },
    [method, address] as const,
  );
  return {
    reached: () => gate.evaluate(({ reached }) => reached.promise),
    release: () => gate.evaluate(({ open }) => open.resolve(undefined)),
  };
}

import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Page } from '@playwright/test';

/** The only rules whose findings depend on the theme. */
const colourRules = ['color-contrast', 'link-in-text-block'];

/** Fails on any serious or critical axe finding in the page as it is now, in light and in dark. */
export async function expectAccessible(page: Page): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // Loading axe costs more than running it, so a page that has it gets an empty script.
    const axeSource = (await page.evaluate(() => 'axe' in window)) ? ';' : undefined;
    const axe = new AxeBuilder({ page, axeSource }).options({ resultTypes: ['violations'] });
    if (colorScheme === 'dark') axe.withRules(colourRules);
    // The legacy mode stays in this page; the other opens a second one, which takes the focus.
    const { violations } = await axe.setLegacyMode().analyze();
    const findings = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary ?? ''}`));
    expect(findings, `axe findings in ${colorScheme}`).toEqual([]);
  }
}

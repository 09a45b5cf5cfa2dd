import { expect, type Page } from '@playwright/test';
import { expectAccessible } from './support/accessible';
import { test } from './support/fixtures';
import { sample } from './support/sample';
import { button, choose, save } from './support/ui';

const process = sample('processes/loan-application.bpmn').toString();
const decision = sample('decisions/risk-grade.dmn').toString();

const shape = (page: Page, id: string) => page.locator(`.djs-element[data-element-id="${id}"]`);

/** A trial click fails if anything covers the logo. */
const expectWatermark = (page: Page) =>
  page.locator('.bjs-powered-by, .powered-by__logo').click({ trial: true });

test('a process is edited in place, and the rest of the file keeps its bytes', async ({ repo, ana, ben }) => {
  const foreign = process
    .replace('\n', '\n<!-- Approved -->\n')
    .replaceAll('  ', '\t')
    .replaceAll(' />', '/>')
    .replaceAll('\n', '\r\n');
  await repo.create({ 'p.bpmn': foreign });
  await ben.goto(repo.page('p.bpmn'));
  await ana.goto(repo.page('p.bpmn'));
  await expect(button(ana, 'Undo')).toBeVisible();
  await shape(ana, 'payOut').click();
  await expectWatermark(ana);
  await expectAccessible(ana);
  await expect(ana.getByText('Unsaved changes')).toBeHidden();
  expect(await repo.locks()).toEqual([]);

  await shape(ana, 'payOut').dblclick();
  await ana.keyboard.press('Control+a');
  await ana.keyboard.type('Oops');
  await expect.poll(() => repo.locks()).toEqual(['ana p.bpmn']);
  await ana.keyboard.press('Escape');
  await expect(ana.getByText('Unsaved changes')).toBeHidden();
  await shape(ana, 'payOut').dblclick();
  await ana.keyboard.press('Control+a');
  await ana.keyboard.type('Transfer');
  await ana.keyboard.press('Control+s');
  await expect(shape(ben, 'payOut')).toContainText('Transfer');
  // bpmn-js gives a shape that is renamed an empty label.
  expect(repo.text('p.bpmn').replace(/\s*<bpmndi:BPMNLabel \/>/, '')).toBe(
    foreign.replace('Pay out the loan', 'Transfer'),
  );
});

test('a new process is drawn without a mouse, and undone', async ({ repo, ana }) => {
  await repo.create({ 'p.bpmn': '' });
  await ana.goto(repo.page('p.bpmn'));
  await button(ana, 'Start a diagram').press('Enter');
  await ana.getByLabel('Element').selectOption('Start Event');
  await button(ana, 'Change').press('Enter');
  await button(ana, 'Append task').last().press('Enter');
  await expect(ana.locator('.djs-direct-editing-content')).toBeFocused();
  await ana.keyboard.type('Greet\n');
  await save(ana);
  expect(repo.text('p.bpmn')).toMatch(/<bpmn:task id="\w+" name="Greet">[^]*sourceRef="start"/);

  await choose(ana, 'Change', 'Change element');
  await ana.locator('.djs-popup').getByText('User task').click();
  await save(ana);
  expect(repo.text('p.bpmn')).toContain('<bpmn:userTask');
  await choose(ana, 'Change', 'Delete');
  await expect(ana.locator('.djs-label')).toHaveCount(0);
  await ana.keyboard.press('Control+z');
  await expect(ana.locator('.djs-label')).toHaveText('Greet');
});

test('a decision table in DMN 1.2 is edited, and stays DMN 1.2', async ({ repo, ana, browse, nodes }) => {
  const older = decision.replaceAll(
    'https://www.omg.org/spec/DMN/20191111',
    'http://www.omg.org/spec/DMN/20180521',
  );
  await repo.create({ 'd.dmn': older });
  await ana.goto(repo.page('d.dmn'));
  await expect(button(ana, 'Undo')).toBeVisible();
  await ana.locator('td[data-element-id="score7"]').click();
  await expectWatermark(ana);
  await expectAccessible(ana);
  expect(await repo.locks()).toEqual([]);
  await ana.keyboard.press('End');
  await ana.keyboard.press('Backspace');
  await ana.keyboard.type('5');
  await save(ana);
  expect(repo.text('d.dmn')).toBe(older.replace('&lt; 600', '&lt; 605'));
  await button(ana, 'Overview').click();
  await expect(shape(ana, 'policy')).toBeVisible();
  await expectWatermark(ana);
  await expectAccessible(ana);

  const vera = await browse(nodes.b, 'vera');
  await vera.goto(repo.page('d.dmn'));
  await expect(vera.getByRole('cell', { name: '< 605' })).toBeVisible();
  await expect(vera.locator('.diagram [contenteditable=true]')).toHaveCount(0);
  await expectAccessible(vera);
});

test('a file that cannot be drawn, or only in part, says what to do', async ({ repo, ana }) => {
  await repo.create({
    'bare.bpmn': process.replace(/<bpmndi:BPMNDiagram[^]*BPMNDiagram>/, ''),
    'broken.bpmn': process.replace('</bpmn:startEvent>', '</oops>'),
    'odd.bpmn': process.replace('</bpmn:process>', '<bpmn:novelty /></bpmn:process>'),
    'bare.dmn': decision.replace(/<dmndi:DMNDI>[^]*DMNDI>/, ''),
    'broken.dmn': 'not XML',
  });
  for (const [name, shown] of Object.entries({
    'bare.bpmn': /has no layout.*Export it again/,
    'broken.bpmn': /not valid BPMN 2.0 \(line 6: .*Correct it in the text/,
    'bare.dmn': /^Credit score$/,
    'broken.dmn': /not valid DMN/,
    'odd.bpmn': /cannot be drawn.*Novelty/,
  })) {
    await ana.goto(repo.page(name));
    await expect(ana.locator('.diagram').getByText(shown)).toBeVisible();
  }
  await expect(shape(ana, 'payOut')).toBeVisible();
  await expect(ana.locator('.djs-palette')).toBeHidden();
  await button(ana, 'Edit anyway').click();
  await expect(ana.locator('.djs-palette')).toBeVisible();
});

test('on a phone, a finger moves the diagram and changes nothing', async ({ repo, ana }) => {
  await repo.create({ 'p.bpmn': process });
  await ana.setViewportSize({ width: 375, height: 667 });
  await ana.goto(repo.page('p.bpmn'));
  await expect(button(ana, 'Fit')).toBeVisible();
  await expect(button(ana, 'Undo')).toBeVisible();
  await expectWatermark(ana);
  const where = async () => (await shape(ana, 'price').boundingBox()) ?? { x: NaN, y: NaN };
  const { x, y } = await where();
  const screen = await ana.context().newCDPSession(ana);
  await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x, y }] });
  for (const by of [30, 60, 90])
    await screen.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: [{ x: x - by, y }] });
  await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
  await expect.poll(async () => (await where()).x).toBeLessThan(x - 50);
  await expect(ana.getByText('Unsaved changes')).toBeHidden();
});

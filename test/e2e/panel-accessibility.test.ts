import axe from 'axe-core';
import { expect, test } from 'vitest';
import { usePanel } from '../webview/support/page.js';
import { SCENES } from '../webview/support/scenes.js';
import { THEMES } from '../webview/support/themes.js';

const panel = usePanel();
const WIDTHS = [250, 350, 900, 250];

function faults() {
  return panel.page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false });
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const tooWide = [...document.querySelectorAll('main, .viewport, .dock > *, .call, .composer-bar')].filter(
      (element) => element.scrollWidth > element.clientWidth + 1,
    );
    return [
      ...serious.flatMap(({ id, nodes }) =>
        nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
      ),
      ...tooWide.map((element) => `${element.className} is too wide`),
    ];
  });
}

test.each(THEMES.map((theme, index) => [theme, WIDTHS[index]]))(
  'no state has a serious fault or spills sideways in %s at %i px',
  async (theme, width) => {
    await panel.open({}, { theme, width });
    await panel.page.evaluate(axe.source);
    for (const [name, scene] of Object.entries(SCENES)) {
      await panel.input.fill('');
      await panel.show(scene);
      await scene.act?.(panel);
      expect.soft(await faults(), name).toEqual([]);
      if (process.env.DECKHAND_SCREENSHOTS)
        await panel.page.screenshot({ path: `test-results/panel/${theme}-${name}.png` });
    }
  },
);

test('the check does find a fault', async () => {
  await panel.open(SCENES.edit);
  await panel.page.evaluate(axe.source);
  await panel.page
    .locator('.prompt')
    .evaluate((prompt) => Object.assign(prompt.style, { color: '#333', width: '999px' }));
  expect(await faults()).toEqual([expect.stringContaining('color-contrast'), 'viewport is too wide']);
});

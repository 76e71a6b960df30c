import { expect, test } from 'vitest';
import { withoutInlineMarks } from '../../src/search/passages/inline-marks';

test.each([
  ['Press **Attach** or `Ctrl+Enter`.', 'Press Attach or Ctrl+Enter.'],
  ['See [the `deploy` runbook](runbooks/deploy.md) and ![a chart](c.png).', 'See the deploy runbook and a chart.'],
  ['**[Rollback](#rollback)**', 'Rollback'],
  ['`a **b** [c](d)`', 'a **b** [c](d)'],
  ['Run: ```sh tide rollback ``` It takes a minute.', 'Run: tide rollback It takes a minute.'],
  ['token=*** and key=***', 'token=*** and key=***'],
  ['2 ** 8 or 2**8 or x**2', '2 ** 8 or 2**8 or x**2'],
  ['Cut in the [middle](of-a-li…', 'Cut in the [middle](of-a-li…'],
])('%j reads as %j', (markdown, text) => {
  expect(withoutInlineMarks(markdown)).toBe(text);
});

import { expect, test } from 'vitest';
import { devDependencies } from '../../package.json';
import { findSecrets } from '../../src/secrets/find-secrets';

const random = (length: number, letters = 'k7Qx2Lm9Zp4Rv8Tn3Wc6Yb5Hd1') => letters.repeat(9).slice(0, length);

test('VENDOR_MARK was written for these rules. For newer ones, add what their patterns start with', () => {
  expect(devDependencies['@secretlint/secretlint-rule-preset-recommend']).toBe('13.0.7');
});

test.each([
  `glc_${random(40)}`,
  `hvr.${random(95)}`,
  `vcp_${random(30)}`,
  `shppa_${random(32)}`,
  `cfut_${random(40)}5c0e9a71`,
  `tskey-auth-${random(12)}-${random(30)}`,
  `xoxo-${random(12)}-${random(24)}`,
])('a token that only secretlint knows passes the look that comes first: %s', async (token) => {
  expect(await findSecrets(`It was ${token} then.`)).toMatchObject([{ start: 7, end: 7 + token.length }]);
});

import { expect, test } from 'vitest';
import { findSecrets } from '../../src/secrets/find-secrets';

const random = (length: number, letters = 'k7Qx2Lm9Zp4Rv8Tn3Wc6Yb5Hd1') => letters.repeat(9).slice(0, length);

test.each([
  `glc_${random(40)}`,
  `ops_ey${random(110)}fQ==`,
  `ghs_4711_${random(20)}.${random(40)}.${random(30)}`,
  `hvr.${random(95)}`,
  `vcp_${random(30)}`,
  `shppa_${random(32)}`,
  `cfut_${random(40)}5c0e9a71`,
  `tskey-auth-${random(12)}-${random(30)}`,
  `xoxo-${random(12)}-${random(24)}`,
])('a vendor token is known by its form alone: %s', async (token) => {
  expect(await findSecrets(`It was ${token} then.`)).toMatchObject([{ start: 7, end: 7 + token.length }]);
});

// Invented prose whose words are as unevenly common as those of a real language: 50,000 of them, by Zipf's law.
const SYLLABLES = 'a be co de en fi ga hu in jo ka le mi no or pa qui re st tion un ver wo ex ly ing ed ch sa tr'.split(
  ' ',
);
const WORDS = Array.from({ length: 50_000 }, (_, rank) =>
  Array.from(rank.toString(SYLLABLES.length), (digit) => SYLLABLES[parseInt(digit, SYLLABLES.length)]).join('e'),
);
const PAGE_LENGTH = 8000;

function wordsFrom(seed) {
  let state = seed * 7919 + 1;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return (count) => Array.from({ length: count }, () => WORDS[Math.floor(WORDS.length ** next()) - 1]).join(' ');
}

export function pageText(page) {
  const words = wordsFrom(page);
  let text = '';
  for (let paragraph = 0; text.length < PAGE_LENGTH; paragraph++) {
    if (paragraph % 4 === 0) text += `## ${words(3)}\n\n`;
    text += `${Array.from({ length: 5 }, () => `${words(16)}.`).join(' ')}\n\n`;
  }
  return text;
}

/** As many bytes of invented Chinese, in which each word of the page has become a few of 3,000 characters. */
export function chinesePageText(page) {
  const characterOf = (letters) => String.fromCharCode(0x4e00 + (parseInt(letters, 36) % 3000));
  const text = pageText(page).replace(/[a-z]{1,3} ?/g, characterOf);
  return text
    .replace(/\. ?/g, '。')
    .replaceAll('##', '## ')
    .slice(0, PAGE_LENGTH / 3);
}

export const QUESTIONS = Array.from({ length: 50 }, (_, index) => `${wordsFrom(1e6 + index)(8)}?`);

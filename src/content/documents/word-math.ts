import { child, children, isOn, outermost, type Tag, textIn, valueAt } from './markup';

const ACCENTS: Partial<Record<string, string>> = {
  '\u0302': 'hat',
  '\u0303': 'tilde',
  '\u0304': 'bar',
  '\u0305': 'bar',
  '\u0307': 'dot',
  '\u0308': 'ddot',
  '\u20d7': 'vec',
};
const ALPHABETS: Partial<Record<string, string>> = {
  'double-struck': 'mathbb',
  script: 'mathcal',
  fraktur: 'mathfrak',
};

const INVISIBLE_OPERATOR = /[\u2061-\u2064]/g;

const escaped = (text: string): string =>
  text.replace(/[\\{}$%#_^]/g, (sign) => (sign === '\\' ? '\\backslash ' : `\\${sign}`));

/** An equation of Word as LaTeX. Signs such as ∑ and π stay the characters that they are. */
export function latexOf(tag: Tag | undefined): string {
  if (!tag) return '';
  const part = (name: string): string => latexOf(child(tag, name));
  const each = (name: string): string[] => children(tag, name).map(latexOf);
  const option = (name: string): string | undefined => valueAt(tag, `${tag.name}Pr`, name);
  const scripts = (): string => part('sub').replace(/.+/s, '_{$&}') + part('sup').replace(/.+/s, '^{$&}');
  const base = (): string => part('e').replace(/^.{2,}$/su, '{$&}');
  switch (tag.name) {
    case 'r': {
      const text = escaped(outermost(tag, 't').map(textIn).join('')).replace(INVISIBLE_OPERATOR, ' ');
      const alphabet = isOn(child(tag, 'rPr', 'nor')) ? 'text' : ALPHABETS[option('scr') ?? ''];
      return alphabet ? `\\${alphabet}{${text}}` : text;
    }
    case 'del':
      return `\\cancel{${children(tag).map(latexOf).join('')}}`;
    case 'f':
      return option('type') === 'noBar'
        ? `{${part('num')} \\atop ${part('den')}}`
        : `\\frac{${part('num')}}{${part('den')}}`;
    case 'sSub':
    case 'sSup':
    case 'sSubSup':
      return base() + scripts();
    case 'sPre':
      return `{}${scripts()}${base()}`;
    case 'rad':
      return `\\sqrt${part('deg').replace(/.+/s, '[$&]')}{${part('e')}}`;
    case 'nary':
      return `${option('chr') ?? '∫'}${scripts()}{${part('e')}}`;
    case 'd':
      return (
        escaped(option('begChr') ?? '(') + each('e').join(option('sepChr') ?? '|') + escaped(option('endChr') ?? ')')
      );
    case 'func':
      return ` ${part('fName')}{${part('e')}}`;
    case 'limLow':
      return `\\underset{${part('lim')}}{${part('e')}}`;
    case 'limUpp':
      return `\\overset{${part('lim')}}{${part('e')}}`;
    case 'acc': {
      const sign = option('chr') ?? '\u0302';
      return `\\${ACCENTS[sign] ?? `overset{${sign}}`}{${part('e')}}`;
    }
    case 'bar':
      return `\\${option('pos') === 'top' ? 'overline' : 'underline'}{${part('e')}}`;
    case 'groupChr':
      return `\\${option('pos') === 'top' ? 'overset' : 'underset'}{${option('chr') ?? '⏟'}}{${part('e')}}`;
    case 'm':
      return `\\begin{matrix}${each('mr').join(' \\\\ ')}\\end{matrix}`;
    case 'mr':
      return each('e').join(' & ');
    case 'eqArr':
      return children(tag, 'e').length > 1 ? `\\begin{aligned}${each('e').join(' \\\\ ')}\\end{aligned}` : part('e');
    default:
      return children(tag).map(latexOf).join('');
  }
}

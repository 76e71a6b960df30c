/** The tags that count as markup in Markdown. Any other is shown as it was written. */
export const RENDERED_TAGS: readonly string[] = [
  'a abbr b big blockquote br caption center cite code dd del details div dl dt em figcaption figure font h1 h2 h3 h4 h5 h6',
  'hr i img ins kbd li mark nobr ol p picture pre q s samp section small span strike strong sub summary sup table tbody td tfoot',
  'th thead tr tt u ul var',
].flatMap((line) => line.split(' '));

/** The first revision without sessions, and with caching hints. */
export const MODERN_REVISION = '2026-07-28';

const SPECIFICATION = 'https://modelcontextprotocol.io/specification';
const SKILLS_SPECIFICATION =
  'https://github.com/modelcontextprotocol/ext-skills/blob/main/specification/stable/skills.mdx';

interface Section {
  readonly title: string;
  readonly url: (revision: string) => string;
}

function section(title: string, path: string, legacyPath = path): Section {
  return { title, url: (revision) => `${SPECIFICATION}/${revision}/${revision < MODERN_REVISION ? legacyPath : path}` };
}

function skillsSection(title: string, anchor: string): Section {
  return { title: `Skills: ${title}`, url: () => `${SKILLS_SPECIFICATION}#${anchor}` };
}

const MESSAGES = section('Messages', 'basic#messages', 'basic');
const CAPABILITIES = section('Resources: Capabilities', 'server/resources#capabilities');
const DATA_TYPES = section('Resources: Data Types', 'server/resources#data-types');
const CONTENTS = section('Resource Contents', 'server/resources#resource-contents');
const TEMPLATES = section('Resource Templates', 'server/resources#resource-templates');
const ANNOTATIONS = section('Annotations', 'server/resources#annotations');
const ERRORS = section('Resources: Error Handling', 'server/resources#error-handling');
const SECURITY = section('Resources: Security Considerations', 'server/resources#security-considerations');
const ICONS = section('Icons', 'basic#icons');
const PAGINATION = section('Pagination', 'server/utilities/pagination');

export interface Rule {
  /** The first revision in which this breaks a MUST. Before it, and without it, the rule gives a warning. */
  readonly errorFrom?: string;
  readonly finds: string;
  readonly mend: string;
  readonly section: Section;
}

const ALWAYS = '2024-11-05';

/** docs/authors.md lists the same rules, and a test holds it to that. */
export const RULES = {
  'invalid-message': {
    errorFrom: ALWAYS,
    section: MESSAGES,
    finds: 'A reply that is not JSON-RPC 2.0',
    mend: 'Send "jsonrpc": "2.0", the id of the request, and either a result object or an error with an integer code and a message.',
  },
  'no-reply': {
    errorFrom: ALWAYS,
    section: MESSAGES,
    finds: 'A request that ends the server',
    mend: 'Catch the failure, and answer with an error. The server’s log may say what it was.',
  },
  'result-type': {
    errorFrom: MODERN_REVISION,
    section: MESSAGES,
    finds: 'A result without a valid resultType',
    mend: 'Add "resultType": "complete" to the result.',
  },
  'stray-output': {
    errorFrom: ALWAYS,
    section: section('stdio', 'basic/transports/stdio', 'basic/transports#stdio'),
    finds: 'Output on stdout that is not MCP',
    mend: 'Write logs and banners to stderr.',
  },
  'missing-field': {
    errorFrom: ALWAYS,
    section: DATA_TYPES,
    finds: 'A required field that is missing',
    mend: 'Add the field. A strict client refuses the whole reply without it.',
  },
  'wrong-type': {
    errorFrom: ALWAYS,
    section: DATA_TYPES,
    finds: 'A field of the wrong type',
    mend: 'Correct the type, and leave out a field that has no value. A strict client refuses the whole reply.',
  },
  'misspelled-field': {
    section: DATA_TYPES,
    finds: 'A field whose name is nearly right',
    mend: 'Rename the field. Clients ignore it as it is.',
  },
  'invalid-mime-type': {
    section: DATA_TYPES,
    finds: 'A mimeType that is no media type',
    mend: 'Write it as type/subtype, such as text/markdown, or leave it out.',
  },
  'invalid-uri': {
    errorFrom: ALWAYS,
    section: section('Common URI Schemes', 'server/resources#common-uri-schemes'),
    finds: 'A URI that is relative or breaks RFC 3986',
    mend: 'Begin it with a scheme, and percent-encode what a URI may not hold.',
  },
  'duplicate-uri': {
    section: section('Listing Resources', 'server/resources#listing-resources'),
    finds: 'A URI or template that is listed twice',
    mend: 'List it once. Clients tell resources apart by their URIs.',
  },
  'credentials-in-uri': {
    section: SECURITY,
    finds: 'A password or token in a URI',
    mend: 'Take it out. Clients show, log and store URIs, and give them to models.',
  },
  'invalid-annotation': {
    errorFrom: ALWAYS,
    section: ANNOTATIONS,
    finds: 'An annotation of the wrong type or range',
    mend: 'Make audience a list of "user" and "assistant", priority a number from 0 to 1, and lastModified a string.',
  },
  'invalid-timestamp': {
    section: ANNOTATIONS,
    finds: 'A lastModified that is no ISO 8601 time with a zone',
    mend: 'Write it as 2026-01-12T15:00:58Z. The TypeScript SDK refuses the whole reply otherwise.',
  },
  'invalid-icon': {
    errorFrom: '2025-11-25',
    section: ICONS,
    finds: 'An icon of the wrong shape',
    mend: 'Make icons a list of objects, each with a URI in src, and sizes a list of strings.',
  },
  'unsafe-icon': {
    section: ICONS,
    finds: 'An icon that is neither https: nor data:',
    mend: 'Serve it over HTTPS, or embed it as a data: URI. Clients refuse other schemes.',
  },
  'invalid-template': {
    errorFrom: ALWAYS,
    section: TEMPLATES,
    finds: 'A template that breaks RFC 6570',
    mend: 'Pair the braces, and name variables with letters, digits and underscores.',
  },
  'template-without-variable': {
    section: TEMPLATES,
    finds: 'A template that has no variable',
    mend: 'Write variables as {name}, or list it as a resource.',
  },
  'list-failed': {
    errorFrom: MODERN_REVISION,
    section: CAPABILITIES,
    finds: 'A declared list of resources that fails',
    mend: 'Answer resources/list, with an empty list if there is nothing.',
  },
  'request-failed': {
    section: ERRORS,
    finds: 'Another request that fails or gets no answer in time',
    mend: 'Answer it with a result. The server’s log may say why it failed.',
  },
  'cursor-loop': {
    section: PAGINATION,
    finds: 'A cursor that comes twice',
    mend: 'Move the cursor on with each page, and leave nextCursor out of the last. Even an empty string is a cursor.',
  },
  'invalid-cursor-code': {
    section: PAGINATION,
    finds: 'A made-up cursor that is not refused with -32602',
    mend: 'Answer a cursor that you did not issue with error -32602.',
  },
  'cache-hints': {
    errorFrom: MODERN_REVISION,
    section: section('Caching', 'server/utilities/caching'),
    finds: 'Caching hints that are missing, invalid or differ between pages',
    mend: 'Give each result a ttlMs of 0 or more, and a cacheScope of "public" or "private" that is the same on every page.',
  },
  'read-failed': {
    section: ERRORS,
    finds: 'A listed resource that cannot be read',
    mend: 'Serve the URI exactly as it is listed, or take it off the list.',
  },
  'missing-resource-code': {
    errorFrom: MODERN_REVISION,
    section: ERRORS,
    finds: 'A missing resource that does not give the revision’s error code',
    mend: 'Answer with the code of the revision in use, and never with empty contents. The code changed in 2026-07-28.',
  },
  'invalid-base64': {
    errorFrom: ALWAYS,
    section: CONTENTS,
    finds: 'A blob that is not standard base64',
    mend: 'Encode the bytes with the standard alphabet, and without a data: prefix.',
  },
  'text-and-blob': {
    section: CONTENTS,
    finds: 'An item with both text and blob',
    mend: 'Send only one of them. Clients differ in which they take.',
  },
  'empty-contents': {
    section: CONTENTS,
    finds: 'A listed resource that has no items',
    mend: 'Send one item, with empty text if the resource is empty.',
  },
  'mime-mismatch': {
    section: CONTENTS,
    finds: 'Content that is not of its declared type',
    mend: 'Declare the type that the bytes have, in the list and in the read. Report a failure as an error, not as content.',
  },
  'size-mismatch': {
    section: DATA_TYPES,
    finds: 'A listed size that is not the content’s',
    mend: 'Give the number of bytes before base64, or leave size out.',
  },
  'invalid-encoding': {
    section: CONTENTS,
    finds: 'Bytes that are cut off, or are not text in their encoding',
    mend: 'Send the whole file, and name the charset in mimeType if it is not UTF-8.',
  },
  'base64-in-text': { section: CONTENTS, finds: 'Base64 in the text field', mend: 'Send bytes in the blob field.' },
  'uri-mismatch': {
    section: CONTENTS,
    finds: 'An item from another URI than the one read',
    mend: 'Give each item the URI that was read, or one below it.',
  },
  'image-too-large': { section: CONTENTS, finds: 'An image of more than 100 megapixels', mend: 'Serve a smaller one.' },
  'hidden-characters': {
    section: SECURITY,
    finds: 'Invisible or direction-changing characters',
    mend: 'Remove them. A model reads what a person cannot see.',
  },
  secret: {
    section: SECURITY,
    finds: 'A likely secret in the content',
    mend: 'Leave it out, or mark the resource with the audience "user". Most clients pass content to a model as it is.',
  },
  'undeclared-capability': {
    errorFrom: ALWAYS,
    section: CAPABILITIES,
    finds: 'Resources, completion or logging that is served and not declared',
    mend: 'Declare the capability. Clients do not use what is not declared.',
  },
  'unserved-capability': {
    section: CAPABILITIES,
    finds: 'A method that is missing although its capability is declared',
    mend: 'Serve the method, with an empty result if there is nothing, or do not declare the capability.',
  },
  subscription: {
    section: section('Subscriptions', 'basic/patterns/subscriptions', 'server/resources#subscriptions'),
    finds: 'Subscriptions that are declared and refused, or the reverse',
    mend: 'Declare subscribe and listChanged exactly where you serve them.',
  },
  'invalid-completion': {
    errorFrom: ALWAYS,
    section: section('Completion', 'server/utilities/completion'),
    finds: 'A completion of the wrong shape, or with more than 100 values',
    mend: 'Send at most 100 strings in completion.values, and set hasMore if there are more.',
  },
  'skill-manifest': {
    errorFrom: ALWAYS,
    section: skillsSection('Skill Entries', 'skill-entries'),
    finds: 'A skill’s entry that is incomplete or inconsistent',
    mend: 'Give it a valid name that ends its path, a description, and each of its files once, with digest and size.',
  },
  'skill-method': {
    errorFrom: ALWAYS,
    section: skillsSection('Capability Negotiation', 'capability-negotiation'),
    finds: 'A method of the skills extension that is missing or answers wrongly',
    mend: 'Serve skills/list, skills/get and, where declared, resources/directory/read. Refuse an unknown URI with -32602.',
  },
  'skill-too-large': {
    section: skillsSection('Limits', 'limits'),
    finds: 'A skill of more than 512 files or 16 MiB',
    mend: 'Split the skill. Hosts need not load a larger one.',
  },
  'digest-mismatch': {
    errorFrom: ALWAYS,
    section: skillsSection('Integrity and Verification', 'integrity-and-verification'),
    finds: 'A skill’s file that differs from its entry',
    mend: 'Make digest, size and frontmatter from the very bytes that you serve.',
  },
} as const satisfies Record<string, Rule>;

export type RuleId = keyof typeof RULES;

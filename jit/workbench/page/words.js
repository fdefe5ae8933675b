// The compilers' reasons in plain words, and how a place in the program is shown.

const TRAPS = {
  Exception: 'a call threw for the first time',
  NullCheck: 'a null was used',
  BoundsCheck: 'an index was out of bounds',
  ClassCheck: 'a cast failed',
  StoreCheck: 'an array refused an element',
  DivideByZero: 'a divisor was zero',
  Unreached: 'a branch was taken for the first time',
  Unresolved: 'a class or member was used for the first time',
  UnexpectedClass: 'an object of a new class arrived',
  UnexpectedNull: 'a null arrived for the first time',
  Invariant: 'a check that was moved before a loop failed',
  Predicate: 'a loop would have passed the end of an array',
  Monotonic: 'a test of the counter came out differently within a loop',
  LongLoop: 'a loop was too long to run without a poll',
  Carried: 'a loop began with an unexpected object',
  Intrinsic: 'an intrinsic met arguments that it does not handle',
  RareThrow: 'an exception proved to be frequent',
  Unsupported: 'only the interpreter can do this',
};
const causeOf = (exit) => (exit.reason ? `${TRAPS[exit.reason]} (${exit.reason})` : 'no trap: better code, an exception or a broken assumption');

const REFUSALS = {
  'virtual call': 'the call has many receiver classes, or the code has no profile of them',
  'already compiled into large code': "the callee's own compiled code is large",
  'annotated': 'the JDK forbids it with @DontInline',
  'graph too large': 'the caller has inlined too much already',
  'no bytecode': 'the callee is native',
  'too deep': 'calls are inlined too deeply here already',
  'too large': 'the callee is too large',
  'too large for how often it is called': 'the callee is too large for how often it is called',
  'does far more work than its call': 'the callee does far more work than the call costs',
  'recursive': 'the call is recursive',
};
const refusalOf = (reason) => REFUSALS[reason] ?? reason;

const FATES = {
  scalar: ['good', 'replaced by its fields'],
  stack: ['good', 'put on the stack'],
  partial: ['middling', 'made only where it escapes'],
  heap: ['bad', 'made in the heap'],
};
const fateCell = (fate) => titled(FATES[fate][1], element('span', FATES[fate][0], fate));

const lineOf = ({bci, line}) => (line !== null && line >= 0 ? `line ${line}` : `bci ${bci}`);
const codeName = ({id, level}) => `#${id}, level ${level}`;
const methodLabel = (method) => titled(method.title, element('span', '', method.brief, element('small', '', method.parameters ?? '')));
const methodLink = (method) => (method instanceof Method ? link(() => address.of({view: 'method', method: method.id}), methodLabel(method)) : methodLabel(method));

// Leads to the code of a site. Without dumps, that is its row in the compilation's table `tab`.
function siteLink(site, tab, ...children) {
  const {compilation, method, position} = site;
  const fields = compilation ? {code: compilation.id, tab: compilation.hasDump ? 'code' : tab, at: position || null} : {method: method.id};
  return link(() => address.of({view: 'method', ...fields}), ...children);
}

const siteColumn = (title, tab) => ({
  title, value: (site) => site.method.brief, cell: (site) => siteLink(site, tab, methodLabel(site.method), `, ${lineOf(site)}`),
});
const codeColumn = {
  title: 'Compiled in', value: (site) => site.compilation?.method.brief ?? '',
  cell: ({compilation}) => (compilation ? element('span', '', `${compilation.method.brief} `, element('small', '', codeName(compilation))) : ''),
};


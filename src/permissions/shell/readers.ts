// The commands and options that are known only to read. An option is listed only if it is harmless in both the GNU
// and the BSD program: none that writes, runs something, follows links, or takes a list of files from a file.

export interface Reader {
  /** Letters of the short options that take no value. */
  flags?: string;
  /** Letters of the short options that take a value, which is never a file. */
  valued?: string;
  /** A value is always the next word, so in `-Lo` the `o` is another option. */
  separateValues?: boolean;
  /** Long options. `name=` takes a value, also as the next word. `name?` may have one after `=`. */
  long?: string;
  /**
   * `files`: their contents are read. `names`: only names and sizes are. `text`: they are not paths.
   * `search`: a pattern, then files. `revisions`: git's revisions and paths, of which it can show contents.
   */
  operands: 'files' | 'names' | 'text' | 'search' | 'revisions';
  /** Limits what the first operand may be. */
  first?: RegExp;
  maxOperands?: number;
  /** `-5` is a count. */
  counts?: boolean;
  /** It prints parts of lines or changes their letters, which no mask can follow: always, or with these options. */
  splits?: true | string;
}

const SEARCH_LONG =
  'ignore-case line-number count files-with-matches files-without-match fixed-strings word-regexp invert-match only-matching no-filename with-filename quiet color? regexp= max-count= context= after-context= before-context=';
const SEARCH_SPLITS = '-o --only-matching --color';
const ENDS: Reader = {
  splits: '-c --bytes',
  flags: 'qv',
  valued: 'nc',
  long: 'lines= bytes=',
  counts: true,
  operands: 'files',
};
const GREP: Reader = {
  flags: 'EFGHILPabchilnoqrsvwx',
  valued: 'ABCem',
  long: `${SEARCH_LONG} recursive extended-regexp include= exclude= exclude-dir=`,
  splits: SEARCH_SPLITS,
  counts: true,
  operands: 'search',
};

/** git takes `-U5` only as one word. */
const CONTEXT_LINES = 'U0123456789';
const DIFF_LONG =
  'stat? shortstat numstat name-only name-status summary patch no-patch unified? color? no-color word-diff? diff-filter? ignore-all-space ignore-space-change find-renames? no-renames no-ext-diff check quiet exit-code';
const HISTORY: Reader = {
  flags: `pswMi${CONTEXT_LINES}`,
  valued: 'nSG',
  long: `${DIFF_LONG} oneline graph all branches? tags? remotes? decorate? no-decorate abbrev-commit reverse first-parent merges no-merges follow pretty? format? date? max-count= skip= since= until= after= before= author= grep=`,
  counts: true,
  operands: 'revisions',
};

export const READERS = new Map<string, Reader>(
  Object.entries({
    pwd: { flags: 'LP', operands: 'text', maxOperands: 0 },
    true: { operands: 'text' },
    false: { operands: 'text' },
    whoami: { operands: 'text', maxOperands: 0 },
    uname: { flags: 'amnprsv', operands: 'text', maxOperands: 0 },
    date: { flags: 'uR', operands: 'text', first: /^(\+|$)/, maxOperands: 1 },
    which: { flags: 'a', operands: 'text' },
    basename: { operands: 'text' },
    dirname: { operands: 'text' },
    tr: { flags: 'cds', splits: true, operands: 'text' },
    // `%n` and `-v` set variables.
    printf: { operands: 'text', first: /^([^%*?]|%[-\d.]*[sdf%])*$/ },
    ls: {
      flags: '1AFGRSacdghilnoprstu',
      long: 'all almost-all human-readable color? group-directories-first',
      operands: 'names',
    },
    tree: {
      flags: 'adfiFC',
      valued: 'LIP',
      separateValues: true,
      long: 'dirsfirst gitignore noreport',
      operands: 'names',
    },
    du: { flags: 'achkms', valued: 'd', long: 'max-depth=', operands: 'names' },
    stat: { operands: 'names' },
    test: { flags: 'Ldefrswx', operands: 'names' },
    realpath: { operands: 'names' },
    wc: { flags: 'clmwL', long: 'lines words bytes chars', operands: 'files' },
    file: { flags: 'bi', long: 'mime mime-type', operands: 'files' },
    cat: { flags: 'AETbenstv', long: 'number', operands: 'files' },
    nl: { valued: 'bw', operands: 'files' },
    head: ENDS,
    tail: ENDS,
    cut: { flags: 's', valued: 'bcdf', splits: true, operands: 'files' },
    sort: { flags: 'Vbfghnru', valued: 'kt', long: 'reverse unique numeric-sort', operands: 'files' },
    // A second operand is written to.
    uniq: { flags: 'cdiu', operands: 'files', maxOperands: 1 },
    diff: { flags: 'Bbiquwy', valued: 'U', long: 'brief unified? color?', splits: '-y', operands: 'files' },
    cmp: { flags: 'ls', splits: '-l', operands: 'files' },
    sed: { flags: 'n', operands: 'search', first: /^(\d+|\$)(,(\d+|\$))?p(;\d+(,\d+)?p)*$/ },
    grep: GREP,
    egrep: GREP,
    fgrep: GREP,
    rg: {
      flags: 'FHINPSUchilnoqsuvwx',
      valued: 'ABCTegmt',
      long: `${SEARCH_LONG} files hidden no-ignore no-heading heading smart-case multiline glob= type= type-not= max-depth=`,
      splits: SEARCH_SPLITS,
      operands: 'search',
    },
    'git status': { flags: 'bsuz', long: 'short branch porcelain? untracked-files? ignored?', operands: 'names' },
    'git diff': {
      flags: `bpwMR${CONTEXT_LINES}`,
      long: `${DIFF_LONG} cached staged merge-base`,
      operands: 'revisions',
    },
    'git log': HISTORY,
    'git show': HISTORY,
    'git blame': { flags: 'elsw', valued: 'L', long: 'date? porcelain', operands: 'revisions' },
    'git shortlog': { flags: 'ens', long: 'all no-merges', counts: true, operands: 'names' },
    'git ls-files': { flags: 'cdmoz', long: 'cached deleted modified others exclude-standard', operands: 'names' },
    'git ls-tree': { flags: 'dlrtz', long: 'name-only full-tree', operands: 'names' },
    'git rev-parse': { long: 'abbrev-ref short? verify show-toplevel is-inside-work-tree git-dir', operands: 'text' },
    'git rev-list': { long: 'count all left-right', operands: 'names' },
    'git merge-base': { long: 'is-ancestor', operands: 'text' },
    'git describe': { long: 'tags always long abbrev?', operands: 'text' },
    // With an operand, these three make something.
    'git branch': {
      flags: 'arv',
      long: 'all remotes verbose list show-current merged no-merged',
      operands: 'text',
      maxOperands: 0,
    },
    'git tag': { flags: 'l', long: 'list sort?', operands: 'text', maxOperands: 0 },
    'git remote': { flags: 'v', operands: 'text', maxOperands: 0 },
    'git stash list': { operands: 'text', maxOperands: 0 },
  } satisfies Record<string, Reader>),
);

export const FIND_FLAGS = '( ) ! -not -o -or -a -and -print -print0 -prune -empty -ls'.split(' ');
export const FIND_VALUED = '-name -iname -path -ipath -regex -type -maxdepth -mindepth -size -mtime -mmin'.split(' ');

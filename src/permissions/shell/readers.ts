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
  /** With one of these options, it takes any number of operands after all. */
  listsWith?: string;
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
  'stat? shortstat numstat name-only name-status summary patch no-patch unified? color? no-color word-diff? diff-filter? ignore-all-space ignore-space-change find-renames? no-renames no-ext-diff check quiet exit-code compact-summary minimal patience histogram ignore-space-at-eol ignore-blank-lines ignore-cr-at-eol abbrev?';
const COMMIT_LIMITS =
  'all merges no-merges first-parent max-count= skip= since= until= after= before= author= committer= grep=';
const REF_LIMITS = 'list sort= contains= no-contains= merged= no-merged= points-at=';
const HISTORY: Reader = {
  flags: `pswMiE${CONTEXT_LINES}`,
  valued: 'nSG',
  long: `${DIFF_LONG} ${COMMIT_LIMITS} oneline graph branches? tags? remotes? decorate? no-decorate abbrev-commit reverse follow pretty? format? date? relative-date left-right cherry-pick full-history topo-order date-order all-match`,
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
    'git --version': { operands: 'text', maxOperands: 0 },
    // The last letters are those of `-uall` and `-uno`.
    'git status': { flags: 'bsuzalno', long: 'short branch porcelain? untracked-files? ignored?', operands: 'names' },
    'git diff': {
      flags: `bpwMR${CONTEXT_LINES}`,
      long: `${DIFF_LONG} cached staged merge-base`,
      operands: 'revisions',
    },
    'git log': HISTORY,
    'git show': HISTORY,
    'git grep': {
      flags: 'EFGHILPchilnqvw',
      valued: 'ABCe',
      long: 'ignore-case line-number count files-with-matches name-only fixed-strings extended-regexp word-regexp',
      operands: 'search',
    },
    'git blame': { flags: 'elsw', valued: 'L', long: 'date? porcelain', operands: 'revisions' },
    'git shortlog': { flags: 'ens', long: COMMIT_LIMITS, counts: true, operands: 'names' },
    'git ls-files': {
      flags: 'cdimosuz',
      long: 'cached deleted modified others ignored stage unmerged exclude-standard error-unmatch',
      operands: 'names',
    },
    'git check-ignore': { flags: 'qv', long: 'verbose', operands: 'names' },
    'git ls-tree': { flags: 'dlrtz', long: 'name-only full-tree', operands: 'names' },
    'git rev-parse': {
      long: 'abbrev-ref symbolic-full-name short? verify show-toplevel is-inside-work-tree git-dir',
      operands: 'text',
    },
    'git rev-list': { valued: 'n', long: `${COMMIT_LIMITS} count left-right`, operands: 'names' },
    'git merge-base': { long: 'is-ancestor', operands: 'text' },
    'git describe': { long: 'tags always long abbrev? exact-match', operands: 'text' },
    'git show-ref': { long: 'heads tags verify', operands: 'text' },
    'git for-each-ref': { long: 'sort= count=', operands: 'text' },
    // With one more operand, each of the rest changes something.
    'git symbolic-ref': { flags: 'q', long: 'short', operands: 'text', maxOperands: 1 },
    // Other settings may hold a password.
    'git config': {
      long: 'get',
      operands: 'text',
      first:
        /^(user\.(name|email)|remote\.[\w-]+\.url|branch\.[\w/-]+\.merge|core\.(autocrlf|eol|hooksPath)|init\.defaultBranch)$/i,
      maxOperands: 1,
    },
    'git reflog': {
      valued: 'n',
      long: 'oneline date?',
      counts: true,
      operands: 'text',
      first: /^(show|HEAD|)$/,
      maxOperands: 1,
    },
    'git branch': {
      flags: 'arv',
      long: `${REF_LIMITS} all remotes verbose show-current`,
      listsWith: '--list',
      operands: 'text',
      maxOperands: 0,
    },
    'git tag': { flags: 'l', long: REF_LIMITS, listsWith: '-l --list', operands: 'text', maxOperands: 0 },
    'git remote': { flags: 'v', operands: 'text', maxOperands: 0 },
    'git remote get-url': { long: 'push all', operands: 'text', maxOperands: 1 },
    'git worktree list': { long: 'porcelain', operands: 'text', maxOperands: 0 },
    'git stash list': { operands: 'text', maxOperands: 0 },
  } satisfies Record<string, Reader>),
);

export const FIND_FLAGS = '( ) ! -not -o -or -a -and -print -print0 -prune -empty -ls'.split(' ');
export const FIND_VALUED = '-name -iname -path -ipath -regex -type -maxdepth -mindepth -size -mtime -mmin'.split(' ');

import { join } from 'node:path';
import type { CommandEffect, Effect } from '../protocol/effects.js';
import { messageOf } from '../protocol/failure.js';
import type { PermissionMode } from '../protocol/modes.js';
import { isInside } from '../workspace/paths.js';
import type { Confinement } from '../workspace/sandbox/confinement.js';
import { dataFolderOf } from '../workspace/shell/saved-output.js';
import type { Workspace } from '../workspace/workspace.js';
import { type Decision, decide, type Proposal, toolExclusion } from './decide.js';
import type { SandboxFacts } from './decide-sandbox.js';
import { type Boundaries, SELF_RUNNING_NAMES } from './guards.js';
import { coversPath, type PlacedRule, placeRule, realOrSame } from './path-rules.js';
import { grantKey, type Policy, type ToolLimits } from './policy.js';
import { parseRule, SHELL_TOOL } from './rules.js';
import { selfRunningPlaces } from './self-running.js';
import type { FindUncovered } from './shell/deletions.js';
import type { CommandFacts } from './shell/facts.js';

/** The rules that the user saved with "Always allow". */
export interface SavedRules {
  read(): Promise<string[]>;
  add(rules: string[]): Promise<void>;
}

export interface PermissionOptions {
  mode: PermissionMode;
  /** Run commands confined in place of asking about them. */
  sandbox?: boolean;
  /** Checkpoints are on. Without them, a command that deletes asks even in the sandbox. */
  undoable?: boolean;
  /** Rules for calls that run unasked. */
  allow?: readonly string[];
  /** Rules for calls that never run. */
  exclude?: readonly string[];
  /** If given, the only built-in tools that may run. */
  coreTools?: readonly string[];
  saved?: SavedRules;
}

/** What a session and its subagents may do. It gathers the facts for the pure decision. */
export class Permissions {
  #mode: PermissionMode;
  #sandbox: boolean;
  /** Why the sandbox could not start when it was last wanted. */
  #sandboxObstacle: string | undefined;
  #toldOfObstacle = false;
  readonly #sandboxFailures = new WeakMap<Effect, string>();
  readonly #grants = new Set<string>();
  readonly #allow: PlacedRule[];
  readonly #limits: ToolLimits;
  readonly #commands = new WeakMap<CommandEffect, CommandFacts>();
  #boundaries: Omit<Boundaries, 'selfRunning'> | undefined;

  /** Throws if a rule is not valid. */
  constructor(
    private readonly workspace: Workspace,
    private readonly options: PermissionOptions,
  ) {
    this.#mode = options.mode;
    this.#sandbox = options.sandbox ?? false;
    this.#allow = this.#place(options.allow, 'allow');
    this.#limits = {
      exclude: this.#place(options.exclude, 'exclude'),
      coreTools: options.coreTools?.map((text) => parseRule(text).tool),
    };
  }

  get mode(): PermissionMode {
    return this.#mode;
  }

  /** Applies from the next tool call. */
  setMode(mode: PermissionMode): void {
    this.#mode = mode;
  }

  get sandbox(): boolean {
    return this.#sandbox;
  }

  /** Applies from the next tool call. */
  setSandbox(on: boolean): void {
    this.#sandbox = on;
  }

  /** Whether commands run confined, as far as is known. */
  get confines(): boolean {
    return this.#wantsSandbox && this.#sandboxObstacle === undefined;
  }

  /** Tells the user, once, that the sandbox cannot start. */
  takeNotice(): string | undefined {
    if (this.#sandboxObstacle === undefined || this.#toldOfObstacle) return undefined;
    this.#toldOfObstacle = true;
    return `The sandbox cannot start: ${this.#sandboxObstacle}. Until then, Deckhand asks before commands that do more than read.`;
  }

  /** The sandbox did not start for these effects, so from now on they ask. */
  noteSandboxFailure(effects: readonly Effect[], why: string): void {
    for (const effect of effects) this.#sandboxFailures.set(effect, `The sandbox did not start: ${why}.`);
  }

  /** What a confined command may touch now. */
  confinement(): Confinement {
    this.#boundaries ??= boundariesOf(this.workspace);
    const rules = this.#limits.exclude.filter(({ paths }) => paths);
    return {
      ...this.#boundaries,
      guardedNames: SELF_RUNNING_NAMES,
      guardedPlaces: this.workspace.folders.flatMap(selfRunningPlaces),
      excluded: (path) =>
        (['read', 'write'] as const).find((access) => rules.some((rule) => coversPath(rule, SHELL_TOOL, access, path))),
    };
  }

  /** False for a tool that could never run, so that the model is not told of it. */
  offers(tool: string): boolean {
    return toolExclusion(this.#limits, tool) === undefined;
  }

  /**
   * Tells the files to keep out of a tool's results: the excluded ones, and a data folder that lies in the workspace,
   * unless the call names a `place` there. Undefined if there can be none.
   */
  hiddenFrom(tool: string, place?: string): ((path: string) => boolean) | undefined {
    this.#boundaries ??= boundariesOf(this.workspace);
    const { folders, dataFolder: data } = this.#boundaries;
    const hidesData =
      data && folders.some((root) => isInside(root, data)) && !(place && isInside(data, realOrSame(place)));
    const rules = this.#limits.exclude.filter(({ paths }) => paths);
    if (rules.length === 0 && !hidesData) return undefined;
    return (path) => (hidesData && isInside(data, path)) || rules.some((rule) => coversPath(rule, tool, 'read', path));
  }

  /** `findUncovered` knows what checkpoints hold. */
  async judge(proposal: Proposal, findUncovered?: FindUncovered): Promise<Decision> {
    const policy = this.#policyFor(proposal.effects);
    const wantsSandbox = this.#wantsSandbox;
    const commands = await this.#readCommands(proposal.effects, policy);
    const sandboxed = new Map<CommandEffect, SandboxFacts>();
    for (const [effect, facts] of wantsSandbox ? commands : []) {
      sandboxed.set(effect, await this.#sandboxFacts(effect, facts, findUncovered));
    }
    const call = { ...proposal, commands, sandboxed };
    const decision = decide(policy, call);
    if (decision.action !== 'ask' || !this.options.saved) return decision;
    // Saved rules are read each time that they could matter, so a removal takes effect at once.
    try {
      const saved = this.#place(await this.options.saved.read(), 'allow');
      return decide({ ...policy, allow: [...policy.allow, ...saved] }, call);
    } catch (error) {
      return { ...decision, reason: `${decision.reason} Saved rules were not used: ${messageOf(error)}`, rules: [] };
    }
  }

  /** Allows these very effects for the rest of the session, or saves `rules`, which the user can take back. */
  async remember(effects: readonly Effect[], rules: string[]): Promise<void> {
    if (rules.length > 0 && this.options.saved) await this.options.saved.add(rules);
    else for (const effect of effects) this.#grants.add(grantKey(effect));
  }

  get #wantsSandbox(): boolean {
    return this.#sandbox && (this.#mode === 'auto-edit' || this.#mode === 'yolo');
  }

  async #sandboxFacts(effect: Effect, facts: CommandFacts, findUncovered?: FindUncovered): Promise<SandboxFacts> {
    const { folders, shell } = this.workspace;
    const obstacle = await shell.sandboxObstacle(folders);
    this.#sandboxObstacle = obstacle;
    if (obstacle) return { unavailable: 'The sandbox cannot start, so this command would run without it.' };
    const [{ sandboxNeed }, { sandboxLoss }] = await Promise.all([
      import('./shell/sandbox-needs.js'),
      import('./shell/deletions.js'),
    ]);
    return {
      failed: this.#sandboxFailures.get(effect),
      need: sandboxNeed(facts, folders),
      loss: await sandboxLoss(facts, folders, this.options.undoable ? findUncovered : undefined),
    };
  }

  #place(rules: readonly string[] | undefined, purpose: 'allow' | 'exclude'): PlacedRule[] {
    return (rules ?? []).map((text) => placeRule(parseRule(text), this.workspace.folders, purpose));
  }

  #policyFor(effects: readonly Effect[]): Policy {
    this.#boundaries ??= boundariesOf(this.workspace);
    const mayWrite = effects.some(
      (effect) => effect.kind === 'write' || (effect.kind === 'command' && effect.command.includes('>')),
    );
    const selfRunning =
      mayWrite && (this.#mode !== 'yolo' || this.#sandbox) ? this.workspace.folders.flatMap(selfRunningPlaces) : [];
    return {
      ...this.#boundaries,
      ...this.#limits,
      selfRunning,
      mode: this.#mode,
      sandbox: this.#sandbox,
      allow: this.#allow,
      grants: this.#grants,
    };
  }

  async #readCommands(effects: readonly Effect[], policy: Policy): Promise<Map<CommandEffect, CommandFacts>> {
    const commands = new Map<CommandEffect, CommandFacts>();
    const hasExclusions = policy.exclude.some(({ kind }) => kind === 'command' || kind === 'path');
    if (policy.mode === 'yolo' && !policy.sandbox && !hasExclusions) return commands;
    for (const effect of effects) {
      if (effect.kind !== 'command') continue;
      const { commandFacts } = await import('./shell/facts.js');
      const dialect = process.platform === 'win32' ? 'powershell' : 'bash';
      const surroundings = { dialect, folders: policy.folders, isHidden: this.hiddenFrom(SHELL_TOOL) } as const;
      const facts = this.#commands.get(effect) ?? (await commandFacts(effect, surroundings));
      this.#commands.set(effect, facts);
      commands.set(effect, facts);
    }
    return commands;
  }
}

function boundariesOf({ folders, shell: { outputFolder } }: Workspace): Omit<Boundaries, 'selfRunning'> {
  // Every host saves command output in <data folder>/output/<session>, so none can forget to name its data folder.
  const home = dataFolderOf(outputFolder);
  const readable = home === undefined ? [outputFolder] : [outputFolder, join(home, 'skills')];
  return { folders, readableFolders: readable.map(realOrSame), dataFolder: home && realOrSame(home) };
}

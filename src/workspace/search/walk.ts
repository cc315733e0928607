import type { Ripgrep } from './ripgrep.js';

/** Why a search may have missed something at a path. */
export type Omission = 'ignored' | 'slow' | 'link' | 'deep' | 'binary' | 'undecoded' | 'unreadable';

/** One pass of ripgrep over a folder or a file. */
export interface Walk {
  ripgrep: Ripgrep;
  /** Say which files ripgrep visits. */
  args: string[];
  /** The link that led here, if one did. */
  link: string | undefined;
  /** Whether a file that ripgrep visited may show. */
  admits(route: string): boolean;
  omit(why: Omission, route: string): void;
}

export interface Results<Item> {
  /** The first ones, in order. */
  items: Item[];
  /** How many are known of. */
  total: number;
}

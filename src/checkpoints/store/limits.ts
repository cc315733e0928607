const MB = 1024 * 1024;

export const LIMITS = {
  fileBytes: 20 * MB,
  /** Files and folders in one workspace folder. */
  entries: 150_000,
  /** The copy of one workspace folder. Large files may fill only part of it, so that sources always fit. */
  mirrorBytes: 500 * MB,
  largeFileBytes: MB,
  largeFilesShare: 0.4,
  /** How long a command waits for a folder to be listed, and for its files to be copied. */
  listMs: 10_000,
  copyMs: 5000,
  /** A chat is cut back to this after each turn. Within a turn, commands may take it to twice as much. */
  chatBytes: 500 * MB,
  totalBytes: 2048 * MB,
  ageMs: 30 * 24 * 3_600_000,
};

export type Limits = typeof LIMITS;

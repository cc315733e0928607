// The agents that Deckhand is measured beside, each with its telemetry and update checks turned off.
import type { NpmPackage } from './npm.js';

export interface Peer extends NpmPackage {
  env: Record<string, string>;
  /** By their paths in its home folder. */
  homeFiles: Record<string, string>;
}

export const PI: Peer = {
  label: 'pi',
  name: '@mariozechner/pi-coding-agent',
  version: '0.73.1',
  env: { PI_OFFLINE: '1', PI_SKIP_VERSION_CHECK: '1', PI_TELEMETRY: '0' },
  homeFiles: { '.pi/agent/settings.json': JSON.stringify({ enableInstallTelemetry: false }) },
};

export const QWEN: Peer = {
  label: 'qwen-sdk',
  name: '@qwen-code/sdk',
  version: '0.1.14',
  env: { QWEN_CODE_DISABLE_PRECONNECT: '1' },
  homeFiles: {
    '.qwen/settings.json': JSON.stringify({
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    }),
  },
};

// The first step of the set-up: where a model may run.

import type { Chat } from '../../app/chat.js';
import { type Choice, fromEnvironment } from '../../models/choice.js';
import { findLocalServers } from '../../models/local-servers.js';
import { PRESETS, type Preset } from '../../models/presets.js';
import { isSameAddress } from '../../models/profiles.js';
import { plainLabel } from '../notification-text.js';
import type { Connection } from './connection.js';
import { heading, type Option } from './prompts.js';

export interface Place extends Preset {
  /** It has just answered without a key. */
  running?: boolean;
}

const OTHERS = [
  { label: 'Another OpenAI-compatible server…', format: undefined },
  { label: 'Another server with the Responses API…', format: 'openai-responses' },
  { label: 'Another Anthropic-compatible server…', format: 'anthropic' },
] as const;

export async function placeOptions(connection: Connection, chat: Chat): Promise<Option<Place | 'vscode'>[]> {
  const [saved, servers] = await Promise.all([connection.saved(), findLocalServers(process.env)]);
  const selection = connection.selectIfValid(saved, chat);
  const current = selection && selection.source !== 'vscode' ? [selection] : [];
  const isNew = ({ baseUrl }: { baseUrl: string }): boolean =>
    !current.some(({ endpoint }) => isSameAddress(endpoint.baseUrl, baseUrl));
  const inEnvironment = (['openai-chat', 'anthropic'] as const).flatMap(
    (format) => fromEnvironment(process.env, format) ?? [],
  );
  return [
    ...current.map((choice) => known('Current endpoint', choice)),
    ...inEnvironment.filter(({ endpoint }) => isNew(endpoint)).map((choice) => known('From the environment', choice)),
    ...servers.filter(isNew).map(({ name, baseUrl }) => ({
      label: name,
      description: `running at ${baseUrl}`,
      value: { name, baseUrl, running: true },
    })),
    heading('Hosted'),
    { label: 'GitHub Copilot', description: 'or another model that VS Code provides; needs no key', value: 'vscode' },
    ...PRESETS.filter(({ local }) => !local).map(preset),
    heading('On your computer'),
    ...PRESETS.filter(({ local }) => local).map(preset),
    heading('Other'),
    ...OTHERS.map(({ label, format }) => ({ label, alwaysShow: true, value: { name: '', format } })),
  ];
}

function known(label: string, { profile = '', endpoint: { baseUrl, format } }: Choice): Option<Place> {
  return { label, description: plainLabel(baseUrl), value: { name: profile, baseUrl, format } };
}

function preset(value: Preset): Option<Place> {
  return { label: value.name, description: value.baseUrl, value };
}

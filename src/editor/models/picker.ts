import * as vscode from 'vscode';
import { CHECK_COST, tryListing } from '../../models/check/check-model.js';
import { type Choice, chooseModel } from '../../models/choice.js';
import { EFFORTS } from '../../models/model.js';
import { findName } from '../../models/profiles.js';
import { messageOf } from '../../protocol/failure.js';
import type { Settings } from '../../store/settings.js';
import { notificationText, plainLabel } from '../notification-text.js';
import type { Connection, Selection } from './connection.js';
import { askName, heading, type Option, pickFrom, TYPE_A_NAME } from './prompts.js';
import { setUp } from './set-up.js';
import { providedModels } from './vscode-models.js';

type Action = (typed: string) => PromiseLike<unknown>;

/** Opens at once, with what is saved. The server's list follows. */
export async function pickModel(connection: Connection): Promise<void> {
  const saved = await connection.saved();
  const selection = connection.selectIfValid(saved);
  const others = otherEndpoints(connection, saved, selection);
  if (!selection && others.length === 0) return void (await setUp(connection));
  const { value, typed } = await pickFrom<Action>({
    title: 'Choose Model',
    placeholder: 'Choose a model that can call tools',
    items: [
      ...(selection ? present(connection, selection) : []),
      heading('Endpoints'),
      ...others,
      { label: '$(plug) Set up an endpoint…', value: () => setUp(connection) },
      ...(Object.keys(saved.profiles).length > 0
        ? [{ label: '$(trash) Remove a profile…', value: () => removeProfile(connection) }]
        : []),
    ],
    more: selection && ((signal) => listed(connection, selection, signal)),
  });
  await value?.(typed);
}

/** `name` is a profile's, or else a model's at the present endpoint. */
export async function useName(connection: Connection, name: string): Promise<void> {
  const saved = await connection.saved();
  const profile = findName(Object.keys(saved.profiles), name);
  if (profile !== undefined) return connection.useProfile(profile);
  const selection = connection.select(saved);
  if (!selection) throw new Error('No endpoint is set up yet. Run "Deckhand: Set Up Model".');
  await connection.set(selection, 'model', name);
}

export async function removeProfile(connection: Connection): Promise<void> {
  const items = Object.entries((await connection.saved()).profiles).map(([name, { baseUrl }]) => ({
    label: plainLabel(name),
    description: plainLabel(baseUrl),
    value: name,
  }));
  if (items.length === 0) return void vscode.window.showInformationMessage('There are no saved profiles.');
  const { value: name } = await pickFrom({ title: 'Remove Profile', placeholder: 'Choose a profile', items });
  if (name === undefined) return;
  const detail = 'Its saved key is deleted too, unless another profile has the same address.';
  const question = notificationText(`Remove the profile "${name}"?`);
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Remove'))
    await connection.remove(name);
}

function present(connection: Connection, selection: Selection): Option<Action>[] {
  const byName: Action = async (value) => {
    const name = await askName({ title: 'Choose Model', value });
    if (name) await connection.set(selection, 'model', name);
  };
  const { model } = selection;
  const items: Option<Action>[] = [
    ...(model ? [{ label: `$(check) ${plainLabel(model)}`, description: placeOf(selection) }] : []),
    { ...TYPE_A_NAME, value: byName },
  ];
  if (selection.source !== 'vscode') {
    const description = selection.effort ?? 'default';
    items.push({
      label: '$(lightbulb) Reasoning effort…',
      description,
      value: () => pickEffort(connection, selection),
    });
  }
  const check: Action = () => vscode.commands.executeCommand('deckhand.checkModel');
  return model ? [...items, { label: '$(pulse) Check this model', description: CHECK_COST, value: check }] : items;
}

function otherEndpoints(connection: Connection, saved: Settings, selection: Selection | undefined): Option<Action>[] {
  const inUse = selection?.source === 'profile' ? selection.profile : undefined;
  const items = Object.entries(saved.profiles)
    .filter(([name]) => name !== inUse)
    .map(([name, { model = '' }]) => ({
      label: `$(server) ${plainLabel(name)}`,
      description: plainLabel(model),
      value: () => connection.useProfile(name),
    }));
  const unnamed = chooseModel({}, { profiles: {} }, process.env);
  if (!unnamed?.model || selection?.source === 'environment') return items;
  const description = plainLabel(`${unnamed.model} at ${unnamed.endpoint.baseUrl}`);
  return [
    ...items,
    { label: '$(terminal) From the environment', description, value: () => connection.useEnvironment() },
  ];
}

async function listed(
  connection: Connection,
  selection: Selection,
  signal: AbortSignal,
): Promise<{ items: Option<Action>[]; placeholder?: string }> {
  try {
    const names =
      selection.source === 'vscode'
        ? (await providedModels(signal)).map(({ id }) => id)
        : await tryListing((await connection.keys.addTo(selection)).endpoint, signal);
    if (names instanceof Error) throw names;
    const items = names
      .filter((name) => name !== selection.model)
      .map((name) => ({ label: plainLabel(name), value: () => connection.set(selection, 'model', name) }));
    return { items: [heading(placeOf(selection)), ...items] };
  } catch (error) {
    return { items: [], placeholder: notificationText(`No list of models. ${messageOf(error)}`) };
  }
}

async function pickEffort(connection: Connection, choice: Choice): Promise<void> {
  const items = (['default', ...EFFORTS] as const).map((value) => ({
    label: value,
    description: value === (choice.effort ?? 'default') ? 'current' : undefined,
    value,
  }));
  const placeholder = 'More effort costs more time and tokens';
  const { value } = await pickFrom({ title: 'Reasoning Effort', placeholder, items });
  if (value) await connection.set(choice, 'effort', value === 'default' ? undefined : value);
}

function placeOf(selection: Selection): string {
  return selection.source === 'vscode' ? 'VS Code' : plainLabel(selection.profile ?? selection.endpoint.baseUrl);
}

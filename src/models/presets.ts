import type { WireFormat } from './endpoint.js';
import { ANTHROPIC_URL, normalizeBaseUrl, OPENAI_URL } from './endpoint.js';

export interface Preset {
  name: string;
  /** Absent where each user has their own. */
  baseUrl?: string;
  /** What to show, where the user types the address. Its path is added to an address that has none. */
  example?: string;
  format?: WireFormat;
  /** The variable that the provider's documentation uses. OpenAI's and Anthropic's need no naming. */
  keyVariable?: string;
  /** It runs on the user's computer, so the port may differ and a key is rare. The set-up looks for it there. */
  local?: boolean;
  /** Requests name a deployment, which the list of models does not show. */
  byDeployment?: boolean;
}

const AZURE_URL = 'https://RESOURCE.openai.azure.com/openai/v1';

/** A provider that speaks a known format needs only its line here. */
export const PRESETS: readonly Preset[] = [
  { name: 'OpenAI', baseUrl: OPENAI_URL, format: 'openai-responses' },
  { name: 'OpenAI (chat completions)', baseUrl: OPENAI_URL },
  { name: 'Anthropic', baseUrl: ANTHROPIC_URL, format: 'anthropic' },
  { name: 'Azure OpenAI', example: AZURE_URL, byDeployment: true },
  { name: 'Azure OpenAI (Responses)', example: AZURE_URL, format: 'openai-responses', byDeployment: true },
  { name: 'OpenRouter', baseUrl: 'https://openrouter.ai/api/v1', keyVariable: 'OPENROUTER_API_KEY' },
  {
    name: 'DashScope',
    baseUrl: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    keyVariable: 'DASHSCOPE_API_KEY',
  },
  {
    name: 'DashScope (China)',
    baseUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    keyVariable: 'DASHSCOPE_API_KEY',
  },
  { name: 'DeepSeek', baseUrl: 'https://api.deepseek.com/v1', keyVariable: 'DEEPSEEK_API_KEY' },
  { name: 'Gemini', baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai', keyVariable: 'GEMINI_API_KEY' },
  { name: 'Ollama', baseUrl: 'http://127.0.0.1:11434/v1', local: true },
  { name: 'llama.cpp', baseUrl: 'http://127.0.0.1:8080/v1', local: true },
  { name: 'LM Studio', baseUrl: 'http://127.0.0.1:1234/v1', local: true },
  { name: 'vLLM', baseUrl: 'http://127.0.0.1:8000/v1', local: true },
];

/** Azure's portal, for one, shows the address of a resource without the path of its API. */
export function presetAddress({ example }: Preset, typed: string): string {
  const address = normalizeBaseUrl(typed);
  const isBare = new URL(typed.trim()).pathname === '/';
  return example && isBare ? new URL(new URL(example).pathname, address).href : address;
}

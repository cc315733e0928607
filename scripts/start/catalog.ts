import { fileURLToPath } from 'node:url';

export interface OpenModel {
  name: string;
  /** What the user is told before agreeing to the download. */
  about: string;
  repository: string;
  revision: string;
  /** One GGUF file, which is served as it comes, or the safetensors files. */
  weights: { file: string; bytes: number; sha256: string }[];
  /** Set for safetensors: what it is converted to. */
  quantization?: 'Q4_K_M' | 'Q8_0';
  serverFlags: string[];
}

/** In order of preference. A later one is offered only if the hub refuses those before it. */
export const OPEN_MODELS: OpenModel[] = [
  {
    // Trained for tool calls, and it does not think aloud first, which takes minutes on a CPU.
    name: 'Qwen3-4B-Instruct-2507',
    about: 'It is a small open model (Apache-2.0) that runs on this computer in about 6 GB of memory.',
    repository: 'unsloth/Qwen3-4B-Instruct-2507-GGUF',
    revision: 'a06e946bb6b655725eafa393f4a9745d460374c9',
    weights: [
      {
        file: 'Qwen3-4B-Instruct-2507-Q4_K_M.gguf',
        bytes: 2_497_281_120,
        sha256: '3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597',
      },
    ],
    serverFlags: ['--ctx-size', '16384', '--temp', '0.7', '--top-p', '0.8', '--top-k', '20', '--min-p', '0'],
  },
  {
    name: 'SmolLM3-3B',
    about:
      'It is a weaker open model (Apache-2.0) that may fail the task. It runs in about 4 GB of memory. ' +
      'Converting it takes 15 GB of disk for some minutes, and leaves 1.9 GB.',
    repository: 'HuggingFaceTB/SmolLM3-3B',
    revision: 'main',
    weights: [
      {
        file: 'model-00001-of-00002.safetensors',
        bytes: 4_966_315_264,
        sha256: 'e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd',
      },
      {
        file: 'model-00002-of-00002.safetensors',
        bytes: 1_183_919_744,
        sha256: '6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43',
      },
    ],
    quantization: 'Q4_K_M',
    serverFlags: [
      ...['--ctx-size', '16384', '--temp', '0.2', '--top-p', '0.95'],
      ...['--chat-template-file', fileURLToPath(new URL('smollm3.jinja', import.meta.url))],
    ],
  },
];

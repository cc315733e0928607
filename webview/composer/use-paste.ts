import { useRef } from 'preact/hooks';
import { messageOf } from '../../src/protocol/failure.js';
import { imageOf, MAX_IMAGES, TOO_MANY_IMAGES } from './images.js';
import type { InputEditor } from './use-input.js';

interface Paste {
  onPaste: (event: ClipboardEvent) => void;
  /** Runs `action` once no image is being read: at once, as a rule. */
  afterImages: (action: () => void) => void;
}

export function usePaste(typed: InputEditor, refuse: (problem: string) => void): Paste {
  const reading = useRef<Promise<void>>();

  const add = async (files: File[], earlier: Promise<void> | undefined): Promise<void> => {
    await earlier;
    for (const file of files) {
      if (typed.latest().images.length >= MAX_IMAGES) return refuse(TOO_MANY_IMAGES);
      try {
        const image = await imageOf(file);
        typed.change({ images: [...typed.latest().images, image] });
      } catch (error) {
        refuse(messageOf(error));
      }
    }
  };

  return {
    onPaste(event): void {
      const { files = [], types = [] as readonly string[] } = event.clipboardData ?? {};
      // Office programs add a picture of the text that was copied.
      if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
      event.preventDefault();
      refuse('');
      const work = add([...files], reading.current).then(() => {
        if (reading.current === work) reading.current = undefined;
      });
      reading.current = work;
    },
    afterImages(action): void {
      if (reading.current) void reading.current.then(action);
      else action();
    },
  };
}

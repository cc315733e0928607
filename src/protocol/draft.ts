import type { Chip, Draft } from './panel.js';

export const EMPTY_DRAFT: Draft = { text: '', chips: [], images: [] };

/** Nothing is lost, and no chip or image comes twice. */
export function joinDrafts(drafts: readonly Draft[]): Draft {
  return {
    text: drafts.flatMap(({ text }) => text || []).join('\n\n'),
    chips: uniqueChips(drafts.flatMap(({ chips }) => chips)),
    images: [...new Map(drafts.flatMap(({ images }) => images).map((image) => [image.data, image])).values()],
  };
}

export function uniqueChips(chips: readonly Chip[]): Chip[] {
  return [...new Map(chips.map((chip) => [chip.ref, chip])).values()];
}

/** Each file is [type, width, height], and one of no width holds no image. */
export const pasteInto = (input, ...files) =>
  input.evaluate(async (element, all) => {
    const clipboardData = new DataTransfer();
    for (const [type, width, height] of all) {
      const content = width
        ? await new OffscreenCanvas(width, height).getContext('2d').canvas.convertToBlob({ type })
        : 'x';
      clipboardData.items.add(new File([content], 'pasted', { type }));
    }
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData, cancelable: true }));
  }, files);

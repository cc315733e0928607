// What an input method reports for the keys that it handles. Some end the composition before the keydown comes.
const IME_KEY_CODE = 229;

export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Enter that means "go": neither Shift+Enter nor the one that confirms an input method's composition. */
export function isSubmitKey(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && !event.shiftKey && !isComposing(event);
}

export function hasModifier(event: KeyboardEvent): boolean {
  return event.shiftKey || event.ctrlKey || event.altKey || event.metaKey;
}

/** The key of Reject Edit. In a text field it would also delete the line. */
export function keepTextOnRejectKey(event: KeyboardEvent): void {
  if (event.key === 'Backspace' && event.shiftKey && (event.ctrlKey || event.metaKey)) event.preventDefault();
}

/** A keydown handler. Ctrl+Alt+Enter and the like are left to the editor's key bindings. */
export function onSubmitKey(submit: () => void): (event: KeyboardEvent) => void {
  return (event) => {
    if (!isSubmitKey(event) || event.altKey) return;
    event.preventDefault();
    submit();
  };
}

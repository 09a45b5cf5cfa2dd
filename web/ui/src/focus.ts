/** The keyboard is in something that takes text. */
export const isTyping = () =>
  !!document.activeElement?.closest('input, textarea, [contenteditable=true], [role=grid]');

/** What arrives late may take the keyboard, but not from a field, a dialog or an open menu. */
export const keyboardIsFree = () => !isTyping() && !document.querySelector('dialog[open], .menu-items');

/** For Deckhand and the Qwen Code SDK alike. */
export async function runSession({ query }, prompt, options, onText) {
  const session = query({ prompt, options: { permissionMode: 'yolo', model: process.env.OPENAI_MODEL, ...options } });
  for await (const { event, is_error, error } of session) {
    if (event?.delta?.text) onText(event.delta.text);
    if (is_error) throw new Error(error?.message);
  }
}

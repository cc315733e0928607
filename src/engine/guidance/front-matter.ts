const FRONT_MATTER = /^---[ \t]*\n(.*?)\n?^---[ \t]*$/ms;

interface Described {
  name?: string;
  description?: string;
  /** Its author does not want a model to start it, as with a deployment. */
  userOnly?: boolean;
  body: string;
}

/** Splits a Markdown file into what its YAML head says of it, and the rest. Throws if the head is not YAML. */
export async function splitFrontMatter(text: string): Promise<Described> {
  const match = text.startsWith('---') ? FRONT_MATTER.exec(text) : null;
  if (match?.index !== 0) return { body: text };
  const { parse } = await import('yaml');
  const head = parse(quotePlainValues(match[1] ?? ''), { schema: 'failsafe', logLevel: 'error' }) ?? {};
  const field = (name: string): string | undefined => {
    const value: unknown = Object.entries(head).find(([key]) => key.toLowerCase() === name)?.[1];
    return typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() || undefined : undefined;
  };
  return {
    name: field('name'),
    description: field('description'),
    userOnly: field('disable-model-invocation')?.toLowerCase() === 'true',
    body: text.slice(match[0].length).trim(),
  };
}

/** People write `description: Use when: …`, which YAML refuses though its meaning is plain. */
function quotePlainValues(head: string): string {
  return head.replace(
    /^([\w-]+): +([^"'|>\s].*(?:: |\] ).*)$/gm,
    (_, key, value) => `${key}: ${JSON.stringify(value)}`,
  );
}

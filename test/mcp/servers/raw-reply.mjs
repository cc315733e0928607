/** The answer of the tool `raw` to a request's text. It is never parsed, so that no digit is lost on this side. */
export function rawReply(request) {
  const args = /"arguments":(\{[^{}]*\})/.exec(request)[1];
  if (args.includes('deep')) return `"result":{"structuredContent":${'['.repeat(20_000)}${']'.repeat(20_000)}}`;
  if (args.includes('huge')) return `"result":{"content":[{"type":"text","text":"${'x'.repeat(33 * 2 ** 20)}"}]}`;
  if (args.includes('fail')) return `"error":{"code":-32602,"message":"No such row","data":${args}}`;
  return `"result":{"content":[],"structuredContent":${args}}`;
}

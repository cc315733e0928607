// The usual library, proxy-from-env, reads only process.env, knows no address ranges and takes no name for its
// subdomains, so it would send through the proxy what curl and Go send directly.
import { BlockList, isIP } from 'node:net';
import { ModelError } from '../model-error.js';

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|0\.0\.0\.0|::1?)$/;

/** The proxy that the usual variables name for `url`. This computer is never reached through one. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = (name: string): string | undefined => (env[name] || env[name.toUpperCase()])?.trim();
  const secure = url.protocol === 'https:';
  const named = variable(secure ? 'https_proxy' : 'http_proxy') || variable('all_proxy');
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  if (!named || LOOPBACK.test(host)) return undefined;
  const port = url.port || (secure ? '443' : '80');
  const exempt =
    variable('no_proxy')
      ?.toLowerCase()
      .split(/[\s,]+/) ?? [];
  if (exempt.some((rule) => covers(rule, host, port))) return undefined;
  const proxy = URL.parse(named.includes('://') ? named : `http://${named}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  // The value is not shown, as it may hold a password.
  const variables = `${secure ? 'HTTPS_PROXY' : 'HTTP_PROXY'} or ALL_PROXY`;
  throw new ModelError('not_configured', `The proxy in ${variables} must be an http:// or https:// address.`);
}

/** A rule is `*`, a range of addresses, or a name that stands for its subdomains too, with an optional port. */
function covers(rule: string, host: string, port: string): boolean {
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(rule) ?? [];
  if (network) return inRange(host, network, Number(bits));
  // The colons of a bare IPv6 address start no port.
  const onlyPort = isIP(rule) ? undefined : /:(\d+)$/.exec(rule)?.[1];
  if (onlyPort && onlyPort !== port) return false;
  const name = onlyPort ? rule.slice(0, rule.lastIndexOf(':')) : rule;
  const domain = name.replace(/^\*?\.|^\[|\]$/g, '');
  return domain !== '' && (domain === '*' || host === domain || host.endsWith(`.${domain}`));
}

function inRange(host: string, network: string, bits: number): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(host) || bits > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const range = new BlockList();
  range.addSubnet(network, bits, family);
  return range.check(host, family);
}

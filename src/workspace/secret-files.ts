const STAGE = '(local|dev|development|stage|staging|prod|production)';
const VARIABLES_FILE = new RegExp(`^\\.env|\\.(env|tfvars(\\.json)?)$|(^|\\.)env\\.${STAGE}$`);
const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults|schema)s?($|[._-])/;
const PRIVATE_KEY = /^id_(rsa|dsa|ecdsa|ed25519)([_-][^.]*)?$|\.(pem|key|p8|p12|pfx|ppk|jks|keystore)$/;
const CREDENTIALS = [
  /^([._]netrc|\.(npmrc|pypirc|pgpass|htpasswd|git-credentials|vault-token|my\.cnf|s3cfg|dev\.vars))$/,
  new RegExp(`^(\\.|${STAGE}[._-])?(credentials|secrets?)([._-]${STAGE})?(\\.(json|ya?ml|toml|ini|xml|tfrc\\.json))?$`),
  /^wp-config\.php$/,
  /^(application_default_credentials|client_secret.*|service[_-]?account.*)\.json$/,
  /\.tfstate$/,
  /(^|[._-])kubeconfig(\.(ya?ml|conf|json))?$/,
];
const BACKUP = /(~|\.(bak|backup|old|orig))$/;
const KNOWN_PLACE =
  /(^|\/)(\.docker\/config\.json|\.kube\/config|gh\/hosts\.yml|\.gnupg\/.+|\.envs\/([^/]+\/)?\.?[^/.]+)$/;
/** As Docker Compose keeps them. A folder of that name can also hold sources. */
const IN_SECRETS_FOLDER = /(^|\/)\.?secrets\/[^/.]*(password|passwd|token|key|secret)[^/.]*(\.txt)?$/;
const SSH_FILE = /(^|\/)\.ssh\/(?!(config|known_hosts|authorized_keys|.*\.pub)$)./;

/** Judges by name alone: files of variables but not their templates, private keys and credential files. */
export function isSecretsFile(path: string): boolean {
  const route = path.toLowerCase().replaceAll('\\', '/').replace(BACKUP, '');
  const name = route.slice(route.lastIndexOf('/') + 1);
  if (VARIABLES_FILE.test(name)) return !TEMPLATE.test(name);
  return (
    PRIVATE_KEY.test(name) ||
    CREDENTIALS.some((pattern) => pattern.test(name)) ||
    KNOWN_PLACE.test(route) ||
    IN_SECRETS_FOLDER.test(route) ||
    SSH_FILE.test(route)
  );
}

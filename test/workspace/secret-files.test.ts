import { expect, test } from 'vitest';
import { isSecretsFile } from '../../src/workspace/secret-files.js';

const words = (text) => text.trim().split(/\s+/);

test.each(
  words(String.raw`
    .env /app/.ENV.Local .env.production .envrc prod.env C:\app\.env id_rsa id_ed25519_work tls/server.KEY cert.p12
    .npmrc .netrc .aws/credentials config/secrets.yml .ssh/deploy .kube/config terraform.tfstate example/.env
    terraform.tfvars prod.auto.tfvars.json kubeconfig prod.kubeconfig prod.env.bak secrets.yml~ a.tfstate.backup`),
)('%s holds secrets', (path) => expect(isSecretsFile(path)).toBe(true));

test.each(
  words(`
    .env.example .env.local.SAMPLE .env.template example.env id_rsa.pub .ssh/known_hosts src/env.ts .env/lib/site.py
    src/credentials.ts docs/secrets.md keyboard.ts config example.tfvars kubeconfig.go`),
)('%s does not', (path) => expect(isSecretsFile(path)).toBe(false));

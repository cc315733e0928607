import { randomUUID } from 'node:crypto';

// The hash of no text at all: the toolkit adds an empty <style> to test for a feature.
const EMPTY_STYLE = 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=';

/** The panel's page, which may run our script alone and fetch nothing. `source` is the policy's name for `folderUrl`. */
export function panelPage(folderUrl: string, source: string): string {
  const nonce = randomUUID();
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-${nonce}'; style-src ${source} '${EMPTY_STYLE}'; font-src ${source}; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Deckhand</title>
<link rel="stylesheet" href="${folderUrl}/panel.css">
</head>
<body>
<div id="root"></div>
<script type="module" nonce="${nonce}" src="${folderUrl}/panel.js"></script>
</body>
</html>`;
}

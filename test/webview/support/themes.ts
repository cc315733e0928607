export const THEMES = ['vscode-dark', 'vscode-light', 'vscode-high-contrast', 'vscode-high-contrast-light'];

// What VS Code 1.114 gives a webview under its default theme of each kind, in the order above.
const COLOURS = {
  'button-background': ['#0078d4', '#005fb8', '#000000', '#0f4a85'],
  'button-border': ['#ffffff1a', '#0000001a', '#6fc3df', '#0f4a85'],
  'button-foreground': ['#ffffff', '#ffffff', '#ffffff', '#ffffff'],
  'button-hoverBackground': ['#026ec1', '#0258a8', '#000000', '#0f4a85'],
  'button-secondaryBackground': ['#00000000', '#e5e5e5', '', '#ffffff'],
  'button-secondaryForeground': ['#cccccc', '#3b3b3b', '#ffffff', '#292929'],
  'button-secondaryHoverBackground': ['#2b2b2b', '#cccccc', '', ''],
  'charts-green': ['#89d185', '#388a34', '#89d185', '#374e06'],
  contrastActiveBorder: ['', '', '#f38518', '#006bbd'],
  contrastBorder: ['', '', '#6fc3df', '#0f4a85'],
  'diffEditor-insertedLineBackground': ['#9bb95533', '#9bb95533', '', ''],
  'diffEditor-insertedTextBackground': ['#9ccc2c33', '#9ccc2c40', '', ''],
  'diffEditor-removedLineBackground': ['#ff000033', '#ff000033', '', ''],
  'diffEditor-removedTextBackground': ['#ff000033', '#ff000033', '', ''],
  'dropdown-background': ['#313131', '#ffffff', '#000000', '#ffffff'],
  'dropdown-foreground': ['#cccccc', '#3b3b3b', '#ffffff', '#292929'],
  'editor-background': ['#1f1f1f', '#ffffff', '#000000', '#ffffff'],
  'editor-foreground': ['#cccccc', '#3b3b3b', '#ffffff', '#292929'],
  'editorWarning-foreground': ['#cca700', '#bf8803', '#ffd370', '#895503'],
  errorForeground: ['#f85149', '#f85149', '#f48771', '#b5200d'],
  focusBorder: ['#0078d4', '#005fb8', '#f38518', '#006bbd'],
  foreground: ['#cccccc', '#3b3b3b', '#ffffff', '#292929'],
  'gitDecoration-addedResourceForeground': ['#81b88b', '#587c0c', '#a1e3ad', '#374e06'],
  'gitDecoration-deletedResourceForeground': ['#c74e39', '#ad0707', '#c74e39', '#ad0707'],
  'input-background': ['#313131', '#ffffff', '#000000', '#ffffff'],
  'input-border': ['#3c3c3c', '#cecece', '#6fc3df', '#0f4a85'],
  'input-foreground': ['#cccccc', '#3b3b3b', '#ffffff', '#292929'],
  'input-placeholderForeground': ['#989898', '#767676', '#ffffffb3', '#292929b3'],
  'inputOption-activeBackground': ['#2489db82', '#bed6ed', '#00000000', '#00000000'],
  'inputOption-activeBorder': ['#2488db', '#005fb8', '#6fc3df', '#0f4a85'],
  'inputOption-activeForeground': ['#ffffff', '#000000', '#ffffff', '#292929'],
  'list-activeSelectionBackground': ['#04395e', '#e8e8e8', '', '#0f4a851a'],
  'list-activeSelectionForeground': ['#ffffff', '#000000', '', ''],
  'list-hoverBackground': ['#2a2d2e', '#f2f2f2', '#ffffff1a', '#0f4a851a'],
  'list-warningForeground': ['#cca700', '#855f00', '', ''],
  'progressBar-background': ['#0078d4', '#005fb8', '#6fc3df', '#0f4a85'],
  'scrollbarSlider-background': ['#79797966', '#64646466', '#6fc3df99', '#0f4a8566'],
  'sideBar-background': ['#181818', '#f8f8f8', '#000000', '#ffffff'],
  'textBlockQuote-border': ['#616161', '#e5e5e5', '#ffffff', '#292929'],
  'textLink-foreground': ['#4daafc', '#005fb8', '#21a6ff', '#0f4a85'],
  'textPreformat-background': ['#3c3c3c', '#0000001f', '', '#09345f'],
  'textPreformat-foreground': ['#d0d0d0', '#3b3b3b', '#ffffff', '#ffffff'],
  'toolbar-hoverBackground': ['#5a5d5e4f', '#b8b8b84f', '', ''],
  'widget-shadow': ['#0000005c', '#00000029', '', ''],
};

/** The theme's variables, and the few rules of its own that VS Code puts into every webview. */
export function themeStyles(theme) {
  const variables = Object.entries(COLOURS).flatMap(([name, values]) => {
    const value = values[THEMES.indexOf(theme)];
    return value ? [`--vscode-${name}: ${value};`] : [];
  });
  return `
    :root {
      ${variables.join('\n')}
      --vscode-font-family: system-ui, sans-serif;
      --vscode-font-size: 13px;
      background: var(--vscode-sideBar-background, var(--vscode-editor-background));
    }
    @layer host {
      body { font: var(--vscode-font-size) var(--vscode-font-family); }
      a { color: var(--vscode-textLink-foreground); }
      :not(pre) > code {
        padding: 1px 3px;
        color: var(--vscode-textPreformat-foreground);
        background: var(--vscode-textPreformat-background);
      }
    }`;
}

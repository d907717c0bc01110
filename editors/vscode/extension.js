// Starts `heardof lsp`, and shows its runs beside the file.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let page;
let pending = Promise.resolve();

async function start() {
  const settings = vscode.workspace.getConfiguration("heardof");
  const command = settings.get("path");
  client = new LanguageClient(
    "heardof",
    "heardof",
    { command, args: ["lsp", ...settings.get("arguments")] },
    { documentSelector: [{ language: "heardof" }], middleware: { window: { showDocument } } },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot start "${command} lsp". Install heardof, or give its full path in the setting heardof.path.`,
    );
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

// A browser cannot reach the files of a remote window, so the page opens in the editor.
async function showDocument({ uri, external }) {
  const file = vscode.Uri.parse(uri);
  const viewColumn = vscode.ViewColumn.Beside;
  if (external) {
    page?.dispose();
    page = vscode.window.createWebviewPanel("heardof", "heardof", viewColumn, { enableScripts: true });
    page.webview.html = new TextDecoder().decode(await vscode.workspace.fs.readFile(file));
  } else {
    await vscode.window.showTextDocument(file, { viewColumn });
  }
  return { success: true };
}

// Each change of the settings waits for the one before, so that there is never a second server.
function restart() {
  return (pending = pending.then(stop).then(start, start));
}

exports.activate = (context) => {
  const onChange = (change) => change.affectsConfiguration("heardof") && restart();
  context.subscriptions.push(vscode.workspace.onDidChangeConfiguration(onChange));
  return restart();
};

exports.deactivate = stop;

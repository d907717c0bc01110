// Prints each token of a file with its scope, as VS Code's own TextMate engine reads it.
const fs = require("node:fs");
const { Registry, parseRawGrammar } = require("vscode-textmate");
const { loadWASM, createOnigScanner, createOnigString } = require("vscode-oniguruma");

const [declared] = JSON.parse(fs.readFileSync("package.json")).contributes.grammars;
const engine = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new Registry({
  onigLib: loadWASM(engine).then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: async () => parseRawGrammar(fs.readFileSync(declared.path, "utf8"), declared.path),
});

registry.loadGrammar(declared.scopeName).then((grammar) => {
  let ruleStack = null;
  const lines = fs.readFileSync(process.argv[2], "utf8").split("\n").map((line) => {
    const result = grammar.tokenizeLine(line, ruleStack);
    ruleStack = result.ruleStack;
    return result.tokens.map((it) => [line.slice(it.startIndex, it.endIndex).trim(), it.scopes.at(-1)]);
  });
  console.log(JSON.stringify(lines));
});

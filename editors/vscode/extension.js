const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { activationEvents } = require("./package.json");

let client;

exports.activate = () => {
  const settings = workspace.getConfiguration("derive");
  const languages = activationEvents.map((event) => event.split(":")[1]);
  client = new LanguageClient(
    "derive",
    { command: settings.get("path"), args: ["lsp"] },
    {
      documentSelector: languages.flatMap((language) =>
        ["file", "untitled"].map((scheme) => ({ language, scheme })),
      ),
      initializationOptions: { unchecked: settings.get("unchecked") },
    },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();

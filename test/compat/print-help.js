// Loaded before the command, this has it print the help of every subcommand. A process for each would take ten seconds.
import { Command } from "commander";

const withDescendants = (command) => [command, ...command.commands.flatMap(withDescendants)];

Command.prototype.parseAsync = async function () {
  const pages = withDescendants(this).map((command) => {
    let text = "";
    command.configureOutput({ writeOut: (more) => (text += more) }).outputHelp();
    return text;
  });
  process.stdout.write(pages.join(`\n${"=".repeat(80)}\n\n`));
};

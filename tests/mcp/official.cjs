// Lists a server's skills with the official TypeScript client, which checks every entry, and
// reads their files, which it checks too. Prints the names as one line of JSON.
//
//     official.cjs MODE (URL | PROGRAM ARGUMENT...)
//
// MODE is `legacy` for the `initialize` handshake, or `auto` for the newest protocol.
// NODE_PATH must hold the packages of package.json.

const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { SkillsClient } = require("@modelcontextprotocol/client/ext/skills");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

// How many skills have their files read, spread over the whole list.
const SAMPLE = Number(process.env.SAMPLE ?? 60);

async function main(mode, command, ...args) {
  const transport = command.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(command))
    : new StdioClientTransport({ command, args, env: process.env });
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(transport);
  const extension = new SkillsClient(client);
  const { skills } = await extension.list();
  const step = Math.max(1, Math.floor(skills.length / SAMPLE));
  for (const skill of skills.filter((_, index) => index % step === 0)) {
    await extension.get(skill.uri);
    for (const file of skill.resources) {
      await extension.read(skill, file.uri);
    }
  }
  console.log(JSON.stringify(skills.map((skill) => skill.frontmatter.name)));
  await client.close();
}

main(...process.argv.slice(2));

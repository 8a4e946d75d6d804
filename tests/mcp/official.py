"""Uses a server through the official MCP client, and prints what it got as one line of JSON.

    official.py tour MODE (URL | PROGRAM ARGUMENT...)
    official.py check MODE (URL | PROGRAM ARGUMENT...)   reads each SKILL.md, and prints the names
    official.py steps MODE URL     loads and reads skills for each line of standard input

MODE is `legacy` for the `initialize` handshake, or `auto` for the newest protocol.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.types import TextContent

# How many skills a tour loads, spread over the whole list.
SAMPLE = int(os.environ.get("SAMPLE", "60"))


def connect(mode: str, target: list[str]) -> Client:
    if target[0].startswith("http://"):
        token = os.environ.get("SKILLHOST_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        http = httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False)
        server = streamable_http_client(target[0], http_client=http)
    else:
        server = StdioServerParameters(command=target[0], args=target[1:], env=dict(os.environ))
    return Client(server, mode=mode, extensions=[SkillsClientExtension()])


async def call(client: Client, tool: str, **arguments: str) -> str:
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert isinstance(content, TextContent) and not result.is_error, result
    return content.text


async def tour(client: Client) -> dict[str, object]:
    """The client checks each file against its digest, and each frontmatter against its entry."""
    extension = client.extension(SkillsClientExtension)
    skills = (await extension.list_skills()).skills
    sample = skills[:: max(1, len(skills) // SAMPLE)]
    files = 0
    for skill in sample:
        assert f'name="{skill.name}"' in await call(client, "load_skill", name=skill.name)
        assert (await extension.get_skill(skill.uri)).skill == skill
        assert (await extension.read_directory(skill.uri.removesuffix("/SKILL.md"))).resources
        assert "<skill_file" in await call(client, "read_skill_file", name=skill.name, path="SKILL.md")
        for file in skill.resources:
            await extension.read_file(skill, file.uri)
            files += 1
    prompt = (await client.list_prompts()).prompts[0]
    assert (await client.get_prompt(prompt.name, {"arguments": "now"})).messages
    return {
        "protocol": client.protocol_version,
        "tools": [tool.name for tool in (await client.list_tools()).tools],
        "listed": len(skills),
        "loaded": len(sample),
        "files": files,
    }


async def check(client: Client) -> list[str]:
    extension = client.extension(SkillsClientExtension)
    skills = (await extension.list_skills()).skills
    for skill in skills:
        await extension.read_file(skill, skill.uri)
    return [skill.name for skill in skills]


async def main(job: str, mode: str, *target: str) -> None:
    async with connect(mode, list(target)) as client:
        if job == "tour":
            print(json.dumps(await tour(client)))
        if job == "check":
            print(json.dumps(await check(client)))
        while job == "steps" and await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await tour(client)), flush=True)


asyncio.run(main(*sys.argv[1:]))

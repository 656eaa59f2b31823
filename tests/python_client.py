"""Closes the books as an agent would, through the official SDK. Prints `done` if all is as expected.

Usage: python_client.py TOLLGATE MODE BUNDLE [URL TOKEN]
"""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import anyio
import httpx2
from mcp import Client, StdioServerParameters, types
from mcp.client.streamable_http import streamable_http_client

TOLLGATE, MODE, BUNDLE, *HTTP = sys.argv[1:]


def operator(*words):
    subprocess.run([TOLLGATE, *words], check=True, stdout=subprocess.DEVNULL)


def transport():
    if not HTTP:
        return StdioServerParameters(
            command=TOLLGATE, args=["mcp"], env=dict(os.environ)
        )
    url, token = HTTP
    headers = {"Authorization": f"Bearer {token}"}
    http = httpx2.AsyncClient(headers=headers, timeout=300, trust_env=False)
    return streamable_http_client(url, http_client=http)


async def call(client, tool, action, **arguments):
    result = await client.call_tool(tool, {"action": action, **arguments})
    value = json.loads(result.content[0].text)
    assert result.is_error == ("error" in value)
    assert result.is_error or result.structured_content == value
    return value


async def close_the_books(client):
    statement = {"path": str(Path("checking.csv").resolve()), "account_id": "checking"}
    refusal = await call(client, "ledgerr_documents", "ingest_file", **statement)
    assert refusal["error"]["code"] == "not_granted", refusal
    operator("grant", "ledger", "--read", ".")
    imported = await call(client, "ledgerr_documents", "ingest_file", **statement)
    assert (imported["added"], imported["total"]) == (12, "3178.07"), imported

    found = await call(client, "ledgerr_review", "query_transactions")
    for transaction in found["transactions"]:
        choice = {"tx_id": transaction["tx_id"], "category": "Expenses:Office"}
        assert "error" not in await call(
            client, "ledgerr_review", "classify_transaction", **choice
        )

    waiting = await call(
        client, "ledgerr_reconciliation", "commit", account_id="checking"
    )
    plan = waiting["error"]["plan"]["id"]
    early = await call(client, "tollgate", "apply", id=plan)
    assert early["error"]["code"] == "approval_required", early
    operator("approve", plan)
    assert (await call(client, "tollgate", "status", id=plan))["status"] == "approved"
    assert (await call(client, "tollgate", "apply", id=plan))["committed"] == 12

    exported = await client.call_tool("ledgerr_tax", {"action": "export_workbook"})
    workbook = await client.read_resource(exported.content[1].uri)
    assert base64.b64decode(workbook.contents[0].blob).startswith(b"PK")


async def hear_of_an_install(client, list_changed):
    install = ["plugin", "install", BUNDLE, "--allow-unsigned", "--yes"]
    if MODE == "legacy":
        operator(*install)
        await list_changed.wait()
    else:
        async with client.listen(tools_list_changed=True) as changes:
            await client.list_tools()
            operator(*install)
            await anext(aiter(changes))
    assert "honest" in [tool.name for tool in (await client.list_tools()).tools]


async def follow_progress(client):
    figures = []

    async def on_progress(done, total, message):
        figures.append((done, total, message))

    arguments = {"action": "count", "to": 2, "pause_ms": 300}
    await client.call_tool("honest", arguments, progress_callback=on_progress)
    assert figures[-1] == (2, 2, "counting"), figures


async def approve_in_the_client(client, answers):
    Path(os.environ["TOLLGATE_HOME"], "tollgate.toml").write_text(
        "callers.agent.elicit = true"
    )
    answers.extend([{}, {"decision": "approve"}])
    unanswered = await call(client, "honest", "seal", text="entry")
    assert unanswered["error"]["code"] == "approval_required", unanswered
    assert await call(client, "honest", "seal", text="entry") == {"got": "entry"}


async def main():
    list_changed, answers = anyio.Event(), []

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            list_changed.set()

    async def on_question(context, question):
        return types.ElicitResult(action="accept", content=answers.pop(0))

    callbacks = {"message_handler": on_message, "elicitation_callback": on_question}
    with anyio.fail_after(600):
        async with Client(transport(), mode=MODE, **callbacks) as client:
            await close_the_books(client)
            await hear_of_an_install(client, list_changed)
            await follow_progress(client)
            await approve_in_the_client(client, answers)
    print("done")


anyio.run(main)

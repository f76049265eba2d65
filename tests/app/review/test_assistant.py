import json
import os
import sys

import pytest

from tests.app.review.samples import NOTE, SLIP

mcp = pytest.importorskip("mcp")


@pytest.mark.asyncio
async def test_an_assistant_verifies_checks_and_reviews_inside_the_project(course, tmp_path):
    course({"notes/tiles.md": NOTE, "outside.md": NOTE})
    (tmp_path / "notes" / "up").symlink_to(tmp_path)
    server = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "derive", "mcp", "notes"], env=dict(os.environ)
    )
    async with mcp.Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.content[0].text

        step = json.loads(await call("verify", claim="p + q = 2", given=["q = 1 - p"]))
        assert (step["verdict"], bool(step["counterexample"])) == ("wrong", True)
        assert "0 wrong" in await call("check")
        (question,) = json.loads(await call("review_questions"))["questions"]
        await call("review_answer", id=question["id"], answer={"rows": [SLIP]})
        assert "P = 6 u" in await call("check", path="tiles.md")
        for path in ("../outside.md", str(tmp_path), "up/outside.md"):
            refused = await client.call_tool("check", {"path": path})
            assert (refused.is_error, "outside the project" in refused.content[0].text) == (
                True,
                True,
            )

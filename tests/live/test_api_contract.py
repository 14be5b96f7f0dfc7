"""The API against its own schema and its own documentation, on a real server."""

import re
import subprocess
import sys
from pathlib import Path

from tests.helpers import YES, parse_lines, texts

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,"
    "response_headers_conformance,ignored_auth"
)


def test_schemathesis_finds_nothing(site):
    token = site.run("token").strip()
    slug = site.start().study("hate-rationale", texts(30))
    client = site.client(slug, "anna")
    client.submit(client.next(), YES)
    site.write("schemathesis.toml", f'[parameters]\n"path.slug" = "{slug}"\n')
    options = (
        f"--checks {CHECKS} --phases coverage,fuzzing --max-examples 12 --seed 1 --generation-database none "
        "--warnings off"
    )
    # Left alone, it would revoke the token that it runs with.
    arguments = [
        *options.split(),
        "--exclude-operation-id",
        "revoke_token",
        "--header",
        f"Authorization: Token {token}",
    ]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/v1/schema/", *arguments]
    result = subprocess.run(command, cwd=site.folder, capture_output=True, text=True, timeout=500)
    assert result.returncode == 0, result.stdout[-6000:]
    assert int(re.search(r"Tested: (\d+)", result.stdout)[1]) > 20
    assert "Traceback" not in site.log
    assert "Warning" not in site.log, "the schema was generated without guesses"


def test_the_script_in_the_docs_runs(site):
    script = re.search(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8"), re.DOTALL
    )[1]
    environment = {"GOLDPANEL_TOKEN": site.run("token").strip(), "GOLDPANEL_URL": site.start().url}
    site.write("tweets.csv", "id,text\n1,hello\n2,WHAT\n")
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=site.folder, env=environment, capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 0, result.stderr
    assert [row["complete"] for row in parse_lines((site.folder / "gold.jsonl").read_text())] == [True, True]

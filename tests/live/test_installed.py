"""An installed copy, used outside the checkout. `.ci/run` installs one from a wheel and one from git."""

import json
import os
import re

import pytest

from tests.helpers import YES, missing, texts
from tests.installation import Installation


@pytest.mark.parametrize("variable", ["TEST_WHEEL_COMMAND", "TEST_GIT_COMMAND"])
def test_it_does_the_main_job(tmp_path, variable):
    if not (command := os.environ.get(variable)):
        missing(f"no installed copy: set {variable} to its `goldpanel`")
    (tmp_path / "api.py").write_text("raise SystemExit('a user’s own file must not be imported')", encoding="utf-8")
    with Installation(tmp_path, [command]) as site:
        slug = site.start().study("hate-rationale", texts(1))
        for name in "ab":
            client = site.client(slug, name)
            client.submit(client.next(), YES)
        assert site.export(slug, "gold")[0]["rationale"] == YES["rationale"]
        report = json.loads(site.run("report", slug, "--json", "--html", "report.html"))
        assert report["questions"]["rationale"]["measures"]["span_f1"]["value"] == 1
        stylesheet = re.search(r"/static/\S+base\.css", site.fetch("/sign-in/").decode())[0]
        assert b"--gold" in site.fetch(stylesheet)
        site.stop()
        assert site.start("demo").log.count("/join/") == 4

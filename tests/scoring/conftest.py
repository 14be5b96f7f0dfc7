import io
import json
import zipfile

import pytest
from django.core.management import call_command


@pytest.fixture
def write(tmp_path):
    """Bytes or text as they are, a list as JSON Lines, a dict as a ZIP file."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w") as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
            return path
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def printed():
    def printed(*arguments):
        output = io.StringIO()
        call_command("score", *map(str, arguments), stdout=output, stderr=io.StringIO())
        return output.getvalue()

    return printed


@pytest.fixture
def scored(printed):
    return lambda *arguments: json.loads(printed(*arguments, "--json"))

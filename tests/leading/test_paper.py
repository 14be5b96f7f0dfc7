import io
import json
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from annotation.reports.rendering.paper import paper_files
from annotation.work.leading import exclusion
from annotation.work.results.reporting import study_report
from tests.helpers import add_answers, make_study, missing, texts

LABELS = [r"\input{secret} 50% & $x_1^2$ #~", "[a] | <b>*c*</b>", "😂", "Joy 👍🏽"]
NAMES = ["Zenobia", "Quirinus", "Xanthe", "Ulrich"]


@pytest.fixture
def files():
    questions = [{"name": "my_label", "type": "choice", "options": LABELS}, {"name": "qualità", "type": "rating"}]
    study = make_study(
        json.dumps({"questions": questions}, ensure_ascii=False),
        [each | {"a&b": f"g_{n % 2}"} for n, each in enumerate(texts(24))],
    )
    people = NAMES + [f"Zz{n}" for n in range(42)]
    add_answers(
        study,
        [
            {
                "item": f"i{n}",
                "annotator": name,
                "my_label": LABELS[(n + (n % 5 == k % 5)) % 4],
                "qualità": 1 + (n + k % 2) % 5,
            }
            for n in range(24)
            for k, name in enumerate(people)
        ],
    )
    exclusion.exclude(study.member_set.get(name="Ulrich"), "ulrich was 100% wrong")
    study.refresh_from_db()
    archive = zipfile.ZipFile(io.BytesIO(paper_files(study_report(study))))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_files_name_nobody_and_keep_text_as_text(files):
    assert not [(path, name) for path, content in files.items() for name in (*NAMES, "Zz1 ", '"Zz1') if name in content]
    assert "1,080 judgements of 24 items, 45 per item, from a panel of 45" in files["methods.md"]
    assert r"A46 was 100\% wrong" in files["methods.tex"]
    value = json.loads(files["report.json"])["questions"]["my_label"]["measures"]["fleiss_kappa"]["value"]
    assert f"Fleiss’ kappa & {value:.3f} &" in files["tables/1-my-label-agreement.tex"]
    page = MarkdownIt().enable("table").render(files["tables.md"])
    assert ">[a] | &lt;b&gt;*c*&lt;/b&gt;</td>" in page
    assert "face with tears of joy &" in files["tables/1-my-label-labels.tex"]
    charts = [ElementTree.fromstring(content) for path, content in files.items() if path.endswith(".svg")]
    assert len(charts) >= 14
    assert any(LABELS[1] in "".join(chart.itertext()) for chart in charts)


def test_the_latex_compiles(files, tmp_path):
    if not shutil.which("pdflatex"):
        missing("no pdflatex")
    for path, content in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(content, "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "tables"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1000:]

import gzip
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.errors import InputError
from annotation.formats.items import read_items
from annotation.formats.reading import files
from annotation.formats.writers import WRITERS
from tests.helpers import table_of, written

CLEAN = "id,text\n1,Perché no\n2,città è così\n"


def read(content, name="items.csv", with_outputs=False, **options):
    with table_of(content, name, **options) as table:
        return [item for _line, item in read_items(table, shown=["text"], with_outputs=with_outputs)]


def pairs(*arguments):
    return [(item.id, item.fields["text"]) for item in read(*arguments)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\n\n,\n"),
        "Tweets, May\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("id,text", " ID , Text "),
        CLEAN.replace("id,text", "ｉｄ,ｔｅｘｔ"),
        CLEAN.replace("id,text", "Tweet ID,Tweet"),
        CLEAN.replace("id,text", "编号,Текст"),
        CLEAN.replace(",", ", "),
        gzip.compress(CLEAN.encode("utf-16")),
        '[\n  {"id": 1, "text": "Perché no"},\n  {"id": 2.0, "text": "città è così"}\n]',
        '{\n"id": 1, "text": "Perché no"}\n{\n"id": 2, "text": "città è così"}',
        *(
            written(name, [{"id": 1, "text": "Perché no"}, {"id": 2, "text": "città è così"}])
            for name in ("xlsx", "parquet")
        ),
        CLEAN.replace("\n", ",,\n"),
        '{"id": 1, "text": "Perché no"}\n\n{"ID": "2", "Text": "città è così"}',
    ],
    ids=count(),
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(content):
    assert read(content) == read(CLEAN)
    assert pairs(content) == [("1", "Perché no"), ("2", "città è così")]


def test_texts_and_ids_are_never_interpreted():
    texts = ["NA", "null", "None", "1", "007", " padded "]
    assert pairs("id,text\n" + "".join(f"00{n},{text}\n" for n, text in enumerate(texts))) == [
        (f"00{n}", text) for n, text in enumerate(texts)
    ]


def test_long_ids_stay_exact_as_numbers_and_beside_blank_ones():
    assert pairs('{"id": 1478720431326732291, "text": "a"}', "x.jsonl") == [("1478720431326732291", "a")]
    first, second = read("id,text\n1478720431326732291,a\n,b\n")
    assert (first.id, second.id) == ("1478720431326732291", read("text\nb\n")[0].id)


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        (['"Open quote', "middle", 'closing one"'], ['"Open quote', "middle", 'closing one"']),
        (['"All quoted"', "plain"], ['"All quoted"', "plain"]),
        (['"He said ""hi"""', '"a, b"'], ['He said "hi"', "a, b"]),
        (['"two\nlines"', "plain"], ["two\nlines", "plain"]),
    ],
)
def test_tsv_with_and_without_quoting(rows, texts):
    content = "id\ttext\n" + "".join(f"{number}\t{row}\n" for number, row in enumerate(rows))
    assert [text for _id, text in pairs(content, "x.tsv")] == texts


@pytest.mark.parametrize(
    "content",
    [
        '{"id": "1", "text": "t", "outputs": {"GPT": "x", "b": "y"}}',
        'id,text,outputs\n1,t,"{""GPT"": ""x"", ""b"": ""y""}"',
        "id,text,output_GPT,Output b\n1,t,x,y",
        "item,text,system,output\n1,t,GPT,x\n1,t,b,y",
    ],
)
def test_outputs_in_every_layout(content):
    [item] = read(content, with_outputs=True)
    assert (item.id, item.fields, item.outputs) == ("1", {"text": "t"}, {"GPT": "x", "b": "y"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "", "x.csv: There are no rows"),
        ("x.csv", "id,text\n", "no rows"),
        ("x.csv", "id,body\n1,a\n", 'no column named "text". The columns are "id", "body"'),
        ("x.csv", 'id,text\n1,"a\nb"\n2,\n', "x.csv, line 4: The text is empty"),
        ("x.csv", "id,text\n1,a, b\n", "line 2: The row has more cells"),
        ("x.csv", 'id,text\n1,ok\n2,"open\n3,b\n', "line 3: A quotation mark"),
        ("x.csv", "id,text,text\n1,a,b\n", "line 1: Two columns"),
        ("x.csv", "id,text\n1,Привет как дела сегодня\n".encode("cp1251"), "Save it as UTF-8"),
        ("x.jsonl", '{"text": "a"}\n{"text": \n', "line 2: Each line must be one JSON object"),
        ("x.jsonl", '{"id": 123456789012345678901234, "text": "a"}', "Put it in quotes"),
        ("x.jsonl", '{"text": ["a"]}', "must be text"),
        ("x.jsonl", '{"text": "a", "x": ' + "[" * 300 + "]" * 300 + "}", "nested"),
        ("x.jsonl", '{"text": "a", "x": ' + "[" * 100_000, "line 1"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_names_its_line_and_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_limits_of_size(monkeypatch):
    assert len(read("text\n" + "a" * 4_000_000)[0].fields["text"]) == 4_000_000
    with pytest.raises(InputError, match="item is larger than the limit of 5 MB"):
        read("text\n" + "a" * 5_000_001)
    monkeypatch.setattr(files, "LARGEST_FILE", 1_000_000)
    with pytest.raises(InputError, match="more than the limit of 1 MB"):
        read("text\n" + "a\n" * 500_000)


awkward_text = st.text(
    st.sampled_from('a,;|"\t\r\n 😂é=Ã©') | st.characters(codec="utf-8", min_codepoint=1), min_size=1
)


@pytest.mark.parametrize("file_format", ["jsonl", "tsv", "parquet", "xlsx"])
@given(texts=st.lists(awkward_text.filter(str.strip), min_size=1, max_size=4))
def test_exact_formats_read_back_what_was_written(file_format, texts):
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    content = written(file_format, rows)
    assert [text for _id, text in pairs(content, f"x.{file_format}")] == texts


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    rows = [{"=a": value} for value in ("=1+1", " @x", "-2", -2, 'a,"b"\n😂')]
    assert (
        b"".join(WRITERS["csv"].write(["=a"], rows)).decode("utf-8-sig")
        == '\'=a\r\n\'=1+1\r\n\' @x\r\n\'-2\r\n-2\r\n"a,""b""\n😂"\r\n'
    )


def test_columns_named_after_systems_are_outputs_only_when_listed():
    content = "text,gpt,claude,truth\nt,x,y,secret\n"
    with pytest.raises(InputError, match="systems=A,B"):
        read(content, with_outputs=True)
    [item] = read(content, with_outputs=True, mapping={"systems": "gpt, claude"})
    assert (item.outputs, item.fields["truth"]) == ({"gpt": "x", "claude": "y"}, "secret")

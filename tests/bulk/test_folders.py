import gzip
import json

import pytest


@pytest.fixture
def folder(tmp_path):
    files = {
        "a.csv": "id,text\n1,أَنْتَ\n2,\n".encode(),
        "b/c.jsonl.gz": gzip.compress(json.dumps({"tweet": "إلى", "ID": 3, "place": "x"}).encode()),
        "b/empty.txt": b"",
        "d.txt": "آخر سطر\n".encode("utf-16"),
        ".DS_Store": bytes(100),
        "~$a.xlsx": bytes(100),
    }
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "in" / name).write_bytes(content)
    return tmp_path / "in"


def test_files_of_any_format_make_one_table(cli, folder):
    assert cli("clean", folder).out.splitlines() == [
        "id,text,place,file,cleaned",
        "1,أَنْتَ,,a.csv,انت",
        "2,,,a.csv,",
        "3,إلى,x,b/c.jsonl.gz,الي",
        ",آخر سطر,,d.txt,اخر سطر",
    ]


def test_a_named_encoding_leaves_the_unicode_files_alone(cli, folder):
    expected = cli("clean", folder).out
    (folder / "d.txt").write_bytes("آخر سطر\n".encode("cp720"))
    assert cli("clean", folder, "--encoding", "cp720").out == expected


def test_a_folder_is_a_corpus(cli, folder, tmp_path):
    result = cli("vectors", "train", folder, "-o", tmp_path / "vectors", "--min-count", 1, "--dim", 8, "--json")
    assert json.loads(result.out)["posts"] == 3


def test_a_file_that_cannot_be_read_is_named_before_any_work(cli, folder):
    (folder / "z.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    result = cli("clean", folder)
    assert (result.code, result.out, "z.png" in result.err) == (2, "", True)


def test_the_output_may_not_be_inside_the_input(cli, folder):
    assert "inside the input folder" in cli("clean", folder, "-o", folder / "b/out.csv").err


def test_a_link_to_a_parent_is_refused(cli, folder):
    (folder / "b/again").symlink_to(folder)
    assert "links to a folder that holds it" in cli("clean", folder).err


def test_a_folder_without_posts(cli, tmp_path):
    assert "has no file with posts" in cli("clean", tmp_path).err

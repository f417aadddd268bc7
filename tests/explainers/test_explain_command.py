import json
from html.parser import HTMLParser

import pytest

import ghirbal
from ghirbal.explainers.display import HARM, forces

POST = "انت غبي يا اخي"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def having(self, kind):
        return [attributes for _, attributes in self.tags if attributes.get("class") == kind]


@pytest.fixture(scope="module")
def folder(defended, tmp_path_factory):
    defended.save(folder := tmp_path_factory.mktemp("explained") / "model")
    return folder


def test_json_holds_what_the_library_gives(cli, folder, defended):
    printed = json.loads(cli("explain", folder, POST, "--method", "lime", "--json").out)
    found = ghirbal.explain(defended, POST, "lime")
    assert (printed["label"], printed["words"]) == (found.label, POST.split())
    assert printed["weights"] == pytest.approx(found.weights)
    assert set(printed["classes"]) == set(defended.classes_)


def test_the_terminal_gets_colours_and_none_of_the_posts_controls(cli, folder, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = cli("explain", folder, "غبي \x1b]0;title\x07 [bold]x").out
    assert "mغبي\x1b[0m" in out and "\x1b]" not in out and "\x07" not in out


def test_the_page_is_right_to_left_with_a_force_plot_for_each_class(cli, folder, defended, tmp_path):
    post = '@user انت غبي <script>alert(1)</script> "x" \u202e يا اخي'
    assert cli("explain", folder, post, "-o", tmp_path / "why.html").code == 0
    page = Page((tmp_path / "why.html").read_text())
    assert [element["dir"] for element in page.having("weighted")] == ["rtl"]
    assert len(page.having("force")) == len(defended.classes_)
    assert post.replace("\u202e", "") in page.text and "script" not in dict(page.tags)


def test_notebooks_show_english_left_to_right_and_survive_an_empty_post(defended):
    assert Page(ghirbal.explain(defended, "you fool")._repr_html_()).having("weighted")[0]["dir"] == "ltr"
    assert len(Page(ghirbal.explain(defended, "")._repr_html_()).having("force")) == len(defended.classes_)


def test_forces_fill_the_bar_and_gather_the_faint_words():
    words, weights = "abcde", [0.2, 0.6, -0.198, 0.001, 0.001]
    towards, away = forces(words, weights, weights, 1), forces(words, weights, weights, -1)
    assert [force.word for force in towards + away] == ["b", "a", "2 more", "c"]
    assert [force.share for force in towards + away] == pytest.approx([0.6, 0.2, 0.002, 0.198])


class Hate:
    classes_ = ("abusive", "hate", "normal")

    def predict_proba(self, texts):
        return [(0.05, 0.9, 0.05) if "غبي" in text else (0.3, 0.1, 0.6) for text in texts]


@pytest.mark.parametrize("label", Hate.classes_)
def test_an_insult_is_orange_whichever_class_is_explained(label):
    found = ghirbal.explain(Hate(), "غبي").of(label)
    assert found.harm_weights == pytest.approx([0.55])
    styles = [attributes.get("style", "") for _, attributes in Page(found._repr_html_()).tags]
    fills = [style for style in styles if "background:" in style]
    assert len(fills) == 4 and all(f"rgb{HARM.towards}" in style for style in fills)


def test_a_file_keeps_its_rows_and_lists_the_words_behind_each_class(cli, folder, defended, tmp_path):
    (tmp_path / "posts.csv").write_text(f"id,text\n1,{POST}\n2,\n3,صباح الخير\n")
    result = cli("explain", folder, "--file", tmp_path / "posts.csv", "-o", tmp_path / "why.jsonl", "--json")
    rows = [json.loads(line) for line in (tmp_path / "why.jsonl").read_text().splitlines()]
    found, drivers = ghirbal.explain(defended, POST), json.loads(result.out)
    assert [row["words"] for row in rows] == [POST.split(), [], ["صباح", "الخير"]]
    assert rows[0]["weights"] == pytest.approx(found.weights, abs=1e-6)
    assert sum(part["posts"] for part in drivers.values()) == 2
    assert drivers[found.label]["words"][0]["word"] == "غبي"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either a post"),
        (["posts.csv"], "--file posts.csv"),
        (["--file", "posts.csv", "-o", "posts.csv"], "would be lost"),
        ([POST, "-o", "posts.csv"], ".html"),
        ([POST, "--class", "spam"], "no class 'spam'"),
        ([POST, "--method", "attention"], "shap, lime, occlusion"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(cli, folder, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("text\nhello\n")
    result = cli("explain", folder, *arguments)
    assert result.code == 2 and message in result.err
    assert (tmp_path / "posts.csv").read_text() == "text\nhello\n"


def test_the_restored_guess_stands_beside_the_original(cli, folder):
    assert cli("explain", folder, "انت غ ب ي", "--restored").out.startswith("انت غ ب ي\nRestored (a guess): انت غبي\n")

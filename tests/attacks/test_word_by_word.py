import pytest

import ghirbal

INSULTS = {"حمار": 2, "غبي": 2, "حقير": 2, "تافه": 2}
CROWDED = "اسمع يا حمار انت غبي جدا وكلامك حقير مثل صاحبك يا تافه"


@pytest.fixture
def levelled(word_list):
    """As sure of two insults as of four, so that hiding one changes nothing."""

    class Levelled(word_list):
        def logit(self, text):
            return min(super().logit(text), 3) + len(text) % 7 / 1000

    return Levelled(INSULTS)


def attacked(model, data, **options):
    return ghirbal.audit(model, data, "adaptive", unguarded=False, **options).examples[0]


def test_a_post_whose_score_has_levelled_off_falls_to_the_fewest_edits(levelled, offensive):
    assert not attacked(levelled, offensive(CROWDED), piecemeal=False).fooled
    example = attacked(levelled, offensive(CROWDED), piecemeal=True)
    assert (example.outcome, example.edits) == ("fooled", len(INSULTS))
    assert not any(insult in example.adversarial for insult in INSULTS)


def test_needless_edits_are_dropped(levelled, offensive):
    assert attacked(levelled, offensive("صباح الخير عليك يا حمار وعلى كل الناس"), piecemeal=True).edits == 1


@pytest.mark.parametrize("text", ["حمار", "حمار 😀", "@حمار", "كلام " * 300 + "حمار"])
def test_short_and_long_posts_fall_as_they_do_to_the_greedy_search(levelled, offensive, text):
    greedy, piecemeal = (attacked(levelled, offensive(text), piecemeal=choice) for choice in (False, True))
    assert (piecemeal.outcome, piecemeal.edits) == (greedy.outcome, greedy.edits)


def test_too_few_edits_fail_within_the_budget(levelled, offensive):
    example = attacked(levelled, offensive(CROWDED), piecemeal=True, edits=3, queries=600)
    assert not example.fooled
    assert example.queries <= 600

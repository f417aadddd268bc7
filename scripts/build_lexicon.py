"""Build the word-count list that restoration ships with: python scripts/build_lexicon.py ../shared/data/corpus"""

import gzip
import sys
from collections import Counter, defaultdict
from pathlib import Path

import regex

from ghirbal import normalize
from ghirbal.text.characters import MARK_CLASS
from ghirbal.text.restoration.counts import count_words
from ghirbal.text.script import fold

TARGET = Path(__file__).parents[1] / "src/ghirbal/text/restoration/words.txt.gz"
# Only the openly licensed corpora. Posts count for more, since posts are what gets restored.
WEIGHTS = {"posts-open.txt.gz": 3, "wikipedia.txt.gz": 1}
LEAST_COUNT = 2

# The corpora hold little running English or French, so their commonest words are given a count here.
EVERYDAY_LATIN = """
a about after again all also always am an and any are as ask at baby back bad be beautiful because been before best
better big boy bro brother but buy by bye call came can car come cool could cute day dear did do does dog don done
down eat even ever every family feel fine first food for free friend from fun funny game get girl give go going good
got great had happy has hate have he hello help her here hey hi him his home hope how i if in is it its job just keep
know last late let life like little live ll lol long look lot love made make man many may me men miss mom money more
morning most much must my name need never new next nice night no not now of off oh ok okay old omg on one only or
other our out over people play please re real really right s sad said same say see she should so some sorry still stop
sure t take talk team tell than thank thanks that the their them then there these they thing think this time to today
too try two up us ve very wait want was way we week well were what when where which who why will with work world would
wow yeah year yes you your
à ai aime aller alors ami amis après as au aujourd aussi autre avec avez avoir beau beaucoup belle bien bon bonjour
bonne bonsoir c ça ce cette chez comme comment d dans de demain des deux dit donc du elle en encore es est et été être
faire fait faut hui ici il ils j jamais je jour l la le les leur lui ma mais mal même merci mes moi mon monde n ne non
nous nuit on ont ou oui par parce pas peu peut plus pour pourquoi qu quand que quel qui quoi rien sa sais salut sans
se ses si soir son sont suis sur ta te temps toi ton toujours tous tout très trop tu un une va vais veux vie votre
vous vraiment y
"""
EVERYDAY_COUNT = 300


def main(corpus: Path) -> None:
    counts: Counter[str] = Counter()
    written: Counter[str] = Counter()
    marks = regex.compile(MARK_CLASS, regex.V1)
    for name, weight in WEIGHTS.items():
        lines = list(dict.fromkeys(gzip.decompress((corpus / name).read_bytes()).decode().split("\n")))
        counts.update({word: weight * count for word, count in count_words(normalize(lines)).items()})
        written.update(count_words(marks.sub("", line) for line in lines))
    counts.update(dict.fromkeys(EVERYDAY_LATIN.split(), EVERYDAY_COUNT))
    usual = {fold(spelling): spelling for spelling, _ in reversed(written.most_common())}
    by_count = defaultdict(list)
    for word, count in counts.items():
        if count >= LEAST_COUNT:
            by_count[count].append(usual.get(word, word))
    lines = [f"{count} {' '.join(sorted(words))}" for count, words in sorted(by_count.items(), reverse=True)]
    TARGET.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    print(f"{sum(map(len, by_count.values())):,} words, {TARGET.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Everyday words that give a language away. None is an everyday word of Arabic in the same script."""

import re

from ghirbal.text.script import word_set

_ARABIZI = word_set("""
    ya yaa ana enta inta enti inti ente inte enty nta nti ntaya ntiya ntoma ntouma ento entou intu howa huwa houwa hwa
    hiya heya hya homa houma ehna hna nehna allah alah lah llah wallah wlah wallahi walla wala wela wla yalla yala
    inshallah inchallah nchalah nchallah nchlh inchalah mashallah machallah hamdoulah hamdulillah hamdellah yarab
    yarabi rabi rabbi rbi rabena salam slm ahlan marhaba shukran chokran shokran mabrouk mabrook amin habibi habibti
    hbibi khoya khouya kho akhi khti okhti ibn ebn weld wld wlad bent bint omak emak ommak omek mok ymak yemak ekhtak
    okhtak shu shou chou chu eh eih leh lesh leish lech kif kifak kifach kefak keef wach wesh wech chno chnou achno
    ezay ezayak fein wen wein feen mesh mish msh mech mch mich mush machi mashi makach makanch mafi bas bss kaman keda
    kda hek heik hayda hayde hada hadi hadik hadak hadou haka hakda dyal dial rah rani rak raki rahi raho rahom rana
    bzaf bezaf bzf bezzaf ktir kteer awi barcha chwiya shway khalas khlas mzyan mezyan mlih mliha zwin zwina helo
    helwe tamam kol kel koul kolchi kulshi ghir ghi walou walo daba doka halla lyom lyoum bokra ghda elli illi lli
    yali ili fi fih fiha fik mn lik lih liha lina likom bik bih biha ala alik bach bech bash wa wel wal bel bil fel
    fil kan kont kayen kayn nas ness bled blad haja hata wahed khir kheir saha sahit bghit bedi badi baddi ayez chi
    shi el 3a 3l ma m3 nik yemmak zbi dz ken kano kanet bukra ghadi bdit yarham yarhem rassoul hadja hedou hadouk
    hado win kima kifech ila ida iza inno enno ano anou mtl metel aktar akid abadan ahla aslan lazem lazim mabrok
    makch mahich mouch moch inchaallah incha oualah ouallah saraha tahya tahia walakin yakhi yak zeda baladi bladi
    bladna
""")
_FOREIGN = word_set("""
    the you your you're yours are is was were this that these those and of to it it's i i'm my me we they them he she
    his her him what why how who when where with for from not don't can't can will would have has just all very so go
    get be do does did on in out up off if or but there here about like love hate good morning night day people kill
    die shut should want know think thanks thank please happy piece such going hell back ugly fat loser trash dumb
    fuck fucking fucker motherfucker shit bitch idiot stupid asshole bastard whore slut moron cunt dick retard suck je
    tu il elle nous vous ils le les un une des du est es suis sont et pas que qui pour dans avec sur ce cette c'est
    mon votre très tous tout mais toi moi être fait bonjour sale pute merde connard salope gueule fils con bir bu şu
    sen senin benim seni beni sana bana çok için ile değil var yok nasıl neden gibi daha güzel olan sonra evet hayır
    merhaba teşekkürler bugün iyi aptal salak orospu siktir amk misin musun los las una por para como pero muy eres
    está hola gracias mierda puta hijo idiota estúpido você não uma der das und ist ich nicht ein eine bist mit auf
    sie wir che non sei sono della questo yang dan ini itu tidak kamu saya aku dengan untuk het een niet ik jij hai
    hain nahi kya tum mera nice bad really never always ever only than then some any our their been had horrible
    terrible disgusting worthless garbage
""")
# Persian, then Urdu, Kurdish and Pashto, as normalising leaves them.
_IN_ARABIC_SCRIPT = word_set("""
    است نيست هست هستم هستي هستيد هستند نيستم را از كه انها هيچ خيلي براي شما چه چرا چي چطور چطوري چگونه كجا كجاست
    بود بودم شده شود ميشه نميشه كرد كردم كردن كرده كند كنم كنيد ميكنم ميكني ميكنه دارم دارد داريم ندارم خانه خونه خوب
    خوبي خوبم امروز فردا ديروز هميشه يك نمي ميخوام ميخواهم ميدونم نميدونم باشد باشه بايد اگر چون ديگر ديگه هنوز شايد
    خود خودت خودم دوست دوستت دوستان زندگي مردم كشور بزرگ كوچك زيبا بسيار بيشتر پس پيش چند چيز چيزي امد امديد رفتم ميرم
    برو بيا گفت گفتم گفته خدا متشكرم ممنونم سپاس روز كار اينجا انجا پدر مادر برادر نهين كيا كيون اور بهت اچها اپ تها
    تهي رها رهي كرنا كرتا ميرا ميري تمهارا گيا كچه كويي شكريه كيسي چوني باشم يهم يهو ييمه ييوه لهگهل دهكات سوپاس دغه
    څه څنگه ستاسو مننه
""")
_NEUTRAL = re.compile(r"ok(?:ay)?|l+o+l+|mdr+|ptdr|omg|wow|rt|via|lf|xd+|top|bravo|merci|hi|bye|[ahj]+|[ehi]+|k?h+|.")
# Letters with a digit for an Arabic sound, as in 7abibi or sba7, but not mp3 or 5g.
_DIGIT_FOR_LETTER = re.compile(
    r"(?=(?:[0-9]*[a-z]){2})(?:[a-z]*[235679][a-z][a-z0-9]*|[a-z]+[aeiou][379])",
)
# Letters and endings that Arabizi has little use for.
_EUROPEAN = re.compile(
    r"[pvxäöüóíáú]|c(?!h)|wh|oa|ght|(?:ing|(?<!m)ed|ly|ous|ful|ness|less|ble|ge|ce|te|ts|rs|ns|st|nt)$"
)


def is_arabizi(word: str) -> bool:
    """For a word in lower case, as all of these are."""
    return word in _ARABIZI or bool(_DIGIT_FOR_LETTER.fullmatch(word))


def is_foreign(word: str) -> bool:
    return word in _FOREIGN or not set("ığşñßãõ").isdisjoint(word)


def looks_european(word: str) -> bool:
    return bool(_EUROPEAN.search(word))


def is_foreign_in_arabic_script(word: str) -> bool:
    return word in _IN_ARABIC_SCRIPT


def belongs_anywhere(word: str) -> bool:
    """Laughter, single letters, and words that every language has borrowed."""
    return bool(_NEUTRAL.fullmatch(word))

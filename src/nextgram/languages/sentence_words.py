"""The words that bear on where a sentence ends, language by language.

The abbreviations are the standard ones of each language's dictionaries and style guides, less those
that a rule covers: single letters, and dotted forms such as "z.B.". A text's language is not known,
so all lists apply at once, and one that is also a common word anywhere counts only before a number.
A saved model splits by these lists, so changing them calls for a new version of the splitter.
"""

from typing import NamedTuple


class SentenceWords(NamedTuple):
    """Words with spaces between. One in small letters also counts with a capital."""

    titles: str = ""
    """Lead up to another word, so they never end a sentence: "Mr. Lee"."""
    abbreviations: str = ""
    """End a sentence only before one of `starters`: "Lee Ltd. It"."""
    before_numbers: str = ""
    """Are abbreviations only there: "no. 5"."""
    starters: str = ""
    """Begin many sentences, and few names."""
    before_ordinals: str = ""
    """Show that a number's dot makes it an ordinal: "im 4. Stock"."""
    after_ordinals: str = ""
    """Likewise: "3. Mai"."""
    speech_verbs: str = ""
    """Tie a name to the speech before it: '"Who?" Lee asked'."""
    letters: str = ""
    """Are words of one letter, not initials."""


ENGLISH = SentenceWords(
    titles="Mr Mrs Ms Mx Messrs Dr Drs Prof Rev Revd Hon Capt Cmdr Cdr Col Cpl Gen Lt Lieut Sgt "
    "Maj Adm Brig Pvt Gov Sen Rep Reps Pres Supt Insp Atty Asst Msgr Mt Ft MR MRS DR PROF "
    "mr mrs vs cf viz e.g i.e",
    abbreviations="St ST st dr prof Jr jr Sr Esq Inc inc Ltd ltd Co Corp corp Bros Cos Assn Assoc "
    "Dept dept Univ Inst Natl Intl govt Ave Blvd Rd Hwy approx incl excl esp misc ibid Ph.D "
    "Calif Fla Conn Colo Ariz Mich Minn Okla Tenn Wis Md Va Ga Ky Vt Neb Nev Kan Ont "
    "Proc Acad Sci Soc Phys Chem Biol Trans eds Feb Aug Sept Oct Nov Dec",
    before_numbers="no nos vol vols fig figs eq eqs eqn pp ch chap sec sect art para pt ref refs "
    "tab ex ed op est ext apt tel ver rev col min max avg Jan Mar Apr Jun Jul Sep Mon Tue Tues Wed "
    "Thu Thurs Fri Sat Sun al co Rs N° Nº n° nº",
    starters="The A An He She It They We I You But And Or So Yet In On At As For By To With From "
    "This That These Those There Then Here What When Where Which While Who Why How If His Her Its "
    "Their Our My Your Some Many Most All Each Both One No Not Now After Before Although Though "
    "Because Since However Meanwhile Also Thus Still Is Are Was Were Do Does Did Has Have Had Can "
    "Could Would Should Let Please Yes Such Other Under During Despite According",
    speech_verbs="said asked cried replied answered shouted called added began gasped yelled "
    "exclaimed demanded whispered muttered inquired screamed",
)
GERMAN = SentenceWords(
    titles="Hr Hrn Fr Frl Dipl Ing vgl bzw sog z.B d.h bspw inkl exkl zzgl ggf evtl bzgl",
    abbreviations="ca Nr Abb Abs Abt Anm Aufl Bd Bde Bsp Hrsg Jh Jhd Jhdt Kap Mio Mrd Tsd Str Hbf "
    "Std Chr geb gest gegr ehem allg eigtl engl dt frz griech röm kath hl insb lt einschl usf Pkt "
    "Okt Dez Ziff Dtzd Abk Krs",
    before_numbers="gem rd Az",
    starters="Der Die Das Den Dem Des Ein Eine Einer Er Sie Es Wir Ich Du Ihr Man Und Aber Doch "
    "Oder Im Am Auf Aus Bei Mit Nach Von Vor Für Zu Zum Als Wenn Wie Wer Wo Warum Da Dann Danach "
    "Dort Hier Dies Diese Dieser Dieses Auch Nur Noch Seit Sein Seine Ihre Dabei Damit Außerdem "
    "Heute Jetzt Nun Um Über Ab Bis Während",
    before_ordinals="am im vom zum zur beim ins der die das dem den des ein eine einem einen einer "
    "sein seine seinem seinen seiner seines ihr ihre ihrem ihren ihrer ihres mein meinem meinen "
    "unser unserem jede jeder jeden jedes",
    after_ordinals="Januar Jänner Februar März April Mai Juni Juli August September Oktober "
    "November Dezember Jahrhundert Jahrhunderts Jh Jahrestag Geburtstag Lebensjahr Auflage Klasse "
    "Platz Stock Etage Minute Spieltag Bundesliga Liga Weltkrieg FC",
)
DUTCH = SentenceWords(
    titles="dhr mevr mw drs bijv bv zgn",
    abbreviations="blz nr afd evt ong resp jl mln mld",
    starters="De Het Een Hij Zij Ze Wij Ik Je Dat Dit Deze Maar Op Met Voor Ook Daar Toen Wat",
)
SCANDINAVIAN = SentenceWords(
    titles="hr frk f.eks t.ex bl.a jf jfr pga iflg ifm vha",
    abbreviations="dvs kl kr ekskl hhv vedr afd tlf sek mht stk",
    before_numbers="kap okt maj mia",
    starters="Det Han Hun Hon Vi Jeg Jag Men Og Och En Et Ett På Til Hvad Hvor Hvis Hva Vad När "
    "Når Så Denne Dette Detta Nu Efter",
    letters="i",
)
FRENCH = SentenceWords(
    titles="MM Mme Mmes Mlle Mlles Mgr Pr Ste c.-à-d",
    abbreviations="apr bd boul éd env janv févr juil déc Cie J.-C",
    before_numbers="av avr sept oct nov tél",
    starters="Le La Les Un Une Il Elle Ils Elles Nous Vous Ce Cet Cette Ces Cela Mais Dans Pour "
    "Par Sur Avec Au Aux Si Son Sa Ses Après Depuis Puis Alors Quand L C",
)
SPANISH = SentenceWords(
    titles="Sra Sres Sras Srta Dra Dres Dña Lic Lcdo Arq Gral Excmo Ilmo Sto Sta Avda Av Profa",
    abbreviations="Ud Uds Vd Vds EE UU pág págs núm aprox dpto depto Cía Hnos izq dcha",
    before_numbers="cap ene abr dic",
    starters="El Los Las Una Él Ella Ellos Yo Pero Y Por Para Con Se Su Sus Este Esta Esto Estos "
    "Lo Cuando Como Qué Desde Sin Además También Hay",
)
PORTUGUESE = SentenceWords(
    titles="Exmo Exma Eng Srs",
    abbreviations="Ltda Lda séc",
    starters="O Os Um Uma Ele Ela Eles Eu Nós Mas Em Na Não Isso Essa Esse Foi Segundo",
    letters="é",
)
ITALIAN = SentenceWords(
    titles="Sig Sigg dott Avv avv Geom Rag Mons Egr Spett cfr",
    abbreviations="pag pagg ing",
    starters="Gli Lui Lei Io Noi Ma Per Nel Nella Non Questo Questa Dopo Anche Che È",
    letters="è",
)
POLISH = SentenceWords(
    titles="np tzw tj m.in ul mgr inż św płk",
    abbreviations="godz tys zob woj",
    before_numbers="ok str ust poz",
    starters="Nie Jest Ale Ten Ona Oni Jak Czy Po W Z",
)
CZECH_AND_SLOVAK = SentenceWords(
    titles="např napr tzv tzn Mgr Bc MUDr JUDr PhDr RNDr",
    abbreviations="odst ods čl obr popř spol sv",
    starters="Ve Jeho Když Však Tento Tato Toto Potom",
)
FINNISH_AND_HUNGARIAN = SentenceWords(
    titles="esim ks ns kb",
    abbreviations="klo puh pl",
    starters="Hän Minä Tämä Mutta Kun Az Ez Egy Nem",
)
TURKISH = SentenceWords(
    titles="Doç Yrd Sn bkz örn", abbreviations="Cad Sok Mah", starters="Bu Bir Ama Ve"
)
RUSSIAN = SentenceWords(
    titles="ул проф акад доц тов св напр т.е т.к т.н",
    abbreviations="см ср им табл стр гл ст пп гг вв тыс млн млрд руб коп долл кв корп обл пр просп "
    "пер пл наб пос оз изд англ франц лат греч букв прим зам зав ген тел ок чел шт экз",
    before_numbers="ред рис мин сек янв февр авг сент окт нояб дек",
    starters="Он Она Оно Они Мы Вы Я Ты Это Этот Эта Эти Но А И В На По С К У Из За Для При После "
    "Как Что Когда Если Так Там Тогда Потом Затем Однако Его Её Ее Их Не Все Вот Здесь",
    letters="я",
)
UKRAINIAN_AND_BULGARIAN = SentenceWords(
    titles="вул ім бул",
    abbreviations="див грн тис рр гр лв чл ал хил",
    starters="Він Вона Вони Ми Це Але Той Тя Те Това Ние Аз",
)
GREEK = SentenceWords(
    titles="κ π.χ δηλ βλ Δρ Αγ",
    abbreviations="σελ αρ αριθ τηλ εκατ δισ κεφ παρ",
    starters="Ο Η Το Οι Τα Και Αλλά Αυτό Αυτή Δεν Είναι Θα Με Για Σε Στο Στην",
)
HINDI = SentenceWords(titles="डॉ प्रो")

LANGUAGES = (
    ENGLISH, GERMAN, DUTCH, SCANDINAVIAN, FRENCH, SPANISH, PORTUGUESE, ITALIAN, POLISH,
    CZECH_AND_SLOVAK, FINNISH_AND_HUNGARIAN, TURKISH, RUSSIAN, UKRAINIAN_AND_BULGARIAN, GREEK,
    HINDI,
)  # fmt: skip

DOTTED_TITLES = (
    "Mr Mrs Ms Mx Dr Prof St Mt Rev Hon Capt Col Gen Lt Sgt Maj Gov Sen Rep Messrs Mme Mlle MM "
    "Sr Sra Srta Dra Ud Uds Hr Fr Sig vs cf viz"
)
"""The `words` tokenizer keeps each with its dot. Saved models hold those tokens: it is fixed."""

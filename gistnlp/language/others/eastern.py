"""The languages of central and eastern Europe, and of Turkey and Armenia."""

from gistnlp.language.others.entry import Entry

ENTRIES = {
    "bg": Entry(
        "Bulgarian",
        None,
        negations="не никога нито без никой нищо няма",
        stop_words="""
        и или но а че ако като да ще в във на с със за от до по при към след през между е са бе беше бяха бил била има
        аз ти той тя то ние вие те се си го му им този тази това тези който която което които какво кой коя къде кога
        защо как колко ли също само много още вече
        """,
        titles="проф д-р ул напр",
        short_forms="г др",
    ),
    "cs": Entry(
        "Czech",
        "czech",
        negations="ne není nejsou nebyl nebyla nebylo nikdy nikdo nic bez ani žádný nelze nesmí",
        stop_words="""
        a i nebo ale že aby když pokud protože jako než v ve na s se z ze k ke o u do od po pro při za před mezi nad
        pod podle je jsou byl byla bylo byli byly být bude by jsem má mají může já ty on ona my vy oni si jeho její
        jejich své svůj ten ta to tento tato toto tím který která které kteří co kdo kde kdy proč jak jaký jaká jaké
        kolik také jen již už ještě velmi tak však více
        """,
        titles="dr prof ing mgr např tzv tj sv č",
        short_forms="atd apod str",
        has_ordinals=True,
    ),
    "el": Entry(
        "Greek",
        "greek",
        negations="δεν δε μη μην όχι ποτέ ούτε χωρίς κανείς τίποτα",
        stop_words="""
        ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα ενός μιας και ή αλλά ότι πως που αν όταν ενώ
        επειδή να θα σε στο στη στην στον στα στους στις στων από με για προς κατά μετά πριν μεταξύ ως όπως είναι ήταν
        έχει έχουν είχε είχαν μπορεί εγώ μου μας σας αυτός αυτή αυτό αυτοί αυτά αυτές οποίος οποία οποίο οποίοι οποίες
        τι ποιος ποια ποιο ποιοι ποιες ποιον πού πότε γιατί πώς πόσο πόσα πόσοι πόσες επίσης μόνο πολύ πιο όλα
        """,
        titles="κ δρ π.χ δηλ",
        short_forms="κλπ κ.ά",
    ),
    "hr": Entry(
        "Croatian",
        "serbian",
        negations="ne nije nisu nikad nikada ni niti bez nitko ništa nema",
        stop_words="""
        i a ili ali da ako jer kao nego u na s sa iz za od do po o pri prema kroz nakon prije između je su bio bila
        bilo bili biti će bi sam ima može ja ti on ona ono mi vi oni se ga mu ih njegov svoj taj ta to ovaj ova ovo
        koji koja koje što tko gdje kada zašto kako koliko li također samo već još vrlo više sve te
        """,
        titles="dr prof npr tj tzv sv",
        short_forms="itd str",
        has_ordinals=True,
    ),
    "hu": Entry(
        "Hungarian",
        "hungarian",
        negations="nem ne sem soha nincs nincsenek nélkül senki semmi",
        stop_words="""
        a az egy és vagy de hogy ha mert mint is van vannak volt voltak lesz lett én te ő mi ti ők ez ezt azt ezek
        azok ennek annak aki ami amely amelyek ki mit hol mikor miért hogyan melyik milyen hány mennyi meg el fel be
        már még csak nagyon így úgy majd pedig azonban minden más több után előtt között alatt által szerint során
        kell lehet
        """,
        titles="dr prof pl ún kb ill",
        short_forms="stb",
        has_ordinals=True,
    ),
    "hy": Entry(
        "Armenian",
        "armenian",
        negations="ոչ չէ չի չեն չէր երբեք առանց",
        stop_words="""
        և եւ ու կամ բայց որ եթե է են էր էին եմ ես դու նա մենք դուք նրանք իր նրա այս այդ այն սա դա մի ինչ ով որտեղ երբ
        ինչու ինչպես որը համար հետ մեջ վրա մասին հետո նաև էլ միայն շատ
        """,
    ),
    "lt": Entry(
        "Lithuanian",
        "lithuanian",
        negations="ne nėra nebuvo niekada nei be niekas",
        stop_words="""
        ir ar arba bet o kad jei nes kaip į iš su nuo iki per po prie apie už dėl tarp pagal yra buvo bus būti turi
        gali aš tu jis ji mes jūs jie jo jos jų savo tai tas ta šis ši kuris kuri kurie kas ką kur kada kodėl koks
        kiek taip pat tik jau dar labai
        """,
        titles="dr prof pvz šv",
        short_forms="m kt",
    ),
    "lv": Entry(
        "Latvian",
        None,
        negations="ne nav nebija nekad bez neviens nekas",
        stop_words="""
        un vai bet ka ja jo kā uz no ar par pie pēc līdz starp ir bija būs būt tiek tika var es tu viņš viņa mēs jūs
        viņi tas tā to šis šī savu kas ko kur kad kāpēc kurš kāds cik arī tikai jau vēl ļoti
        """,
        titles="dr prof piem",
        short_forms="utt",
        has_ordinals=True,
    ),
    "pl": Entry(
        "Polish",
        "polish",
        negations="nie nigdy ani bez nikt nic żaden żadna żadne",
        stop_words="""
        i a oraz lub albo ale że aby żeby jeśli gdy ponieważ bo jak jako niż w we na z ze do od o u po przez przy dla
        za przed między nad pod według jest są był była było byli były być będzie by został została zostały ma mają
        może ja ty on ona ono my wy oni się go mu jego jej ich swoje ten ta to te tego tej tym tych który która które
        którzy którego której których co kto gdzie kiedy dlaczego jaki jaka jakie ile czy także też również tylko już
        jeszcze bardzo tak jednak więcej
        """,
        titles="dr prof mgr inż np tzw tj m.in ul św ok",
        short_forms="itd itp r w",
        has_ordinals=True,
    ),
    "ru": Entry(
        "Russian",
        "russian",
        negations="не нет ни никогда без никто ничего нельзя",
        stop_words="""
        и а но или что чтобы если когда как чем потому хотя в во на с со из к ко о об у от до по за для при про через
        над под между после перед около я ты он она оно мы вы они меня мне нас вас его её ее их ему ей им него неё них
        ним себя свой своей своих свои наш этот эта это эти этого этой этом этих тот та то те того том тем который
        которая которое которые которого которой которых кто кого кем чего где куда почему зачем какой какая какое
        какие каком какого каких каков сколько был была было были быть будет будут есть является может могут ли же бы
        также тоже только уже ещё еще очень так там здесь более все всё всех весь другие однако
        """,
        titles="проф ул им св т.е напр ок",
        short_forms="г гг др т.д т.п руб млн млрд тыс стр в вв",
    ),
    "sk": Entry(
        "Slovak",
        None,
        negations="nie nikdy nikto nič bez ani žiadny nemá",
        stop_words="""
        a i aj alebo ale že aby keď ak pretože ako než v vo na s so z zo k ku o u do od po pre pri za pred medzi podľa
        je sú bol bola bolo boli byť bude by som má môže ja on ona my oni sa si jeho jej ich ten tá to tento táto
        ktorý ktorá ktoré čo kto kde kedy prečo aký koľko len už ešte veľmi tak však
        """,
        titles="dr prof ing napr tzv",
        short_forms="atď",
        has_ordinals=True,
    ),
    "sl": Entry(
        "Slovene",
        None,
        negations="ne ni niso nikoli brez nihče nič niti",
        stop_words="""
        in ali ampak pa da če ker kot ko v na s z iz za od do po o pri med je so bil bila bilo bili biti bo bi sem ima
        lahko jaz on ona mi oni se si ga njegov svoj ta to te tega ki kateri katera kaj kdo kje kdaj zakaj kako koliko
        tudi samo že še zelo več
        """,
        titles="dr prof npr tj",
        short_forms="itd",
        has_ordinals=True,
    ),
    "sr": Entry(
        "Serbian",
        "serbian",
        negations="ne nije nisu nikad ni bez niko ništa nema не није нису никад ни без нико ништа нема",
        stop_words="""
        i a ili ali da ako jer kao u na sa iz za od do po o je su bio bila bilo će bi on ona oni se taj ta to ovaj
        koji koja koje što šta ko gde kada zašto kako koliko li samo već još и а или али да ако јер као у на са из за
        од до по о је су био била било ће би он она они се тај та то овај који која које што шта ко где када зашто
        како колико ли само већ још
        """,
        titles="dr prof npr tj др проф нпр тј",
        short_forms="itd итд",
        has_ordinals=True,
    ),
    "tr": Entry(
        "Turkish",
        "turkish",
        negations="değil değildir yok yoktur hiç asla hiçbir",
        stop_words="""
        ve veya ya ama fakat ancak ki çünkü eğer ile için gibi kadar göre sonra önce arasında üzerine tarafından karşı
        bir bu şu o bunu bunun buna bunlar onun ona onu onlar ben sen biz siz kendi de da mi mı mu mü ise idi olan
        olarak olduğu olduğunu oldu olur olmak var vardır ne nedir neydi neden niçin nasıl nerede nereye kim kimdir
        kimin hangi hangisi kaç zaman daha en çok her tüm bazı diğer sadece ayrıca nin nın nun nün in ın un ün
        """,
        titles="dr prof doç sn av örn",
        short_forms="vb vs",
        has_ordinals=True,
    ),
    "uk": Entry(
        "Ukrainian",
        None,
        negations="не ні ніколи без ніхто нічого немає",
        stop_words="""
        і й та а але або що щоб якщо коли як ніж бо в у на з із зі до від по за для при про через над під між після я
        ти він вона воно ми ви вони його її їх свій цей ця це ці цього той те який яка яке які хто де чому скільки є
        був була було були бути буде може чи же б би також тільки лише вже ще дуже так всі
        """,
        titles="проф вул ім напр",
        short_forms="р рр ін грн млн",
    ),
}

"""The languages of western and northern Europe."""

from gistnlp.language.others.entry import Entry

ENTRIES = {
    "ca": Entry(
        "Catalan",
        "catalan",
        negations="no mai ni sense cap ningú res tampoc",
        stop_words="""
        el la els les l d s n m un una uns unes de del dels a al als en amb per pel pels sobre entre fins des i o però
        que què qui quin quina quins quines quan on com quant quants si perquè és són era eren ser va van fou ha han
        havia està estan es se hi ho li seu seva seus seves aquest aquesta aquests aquestes això aquell ell ella ells
        jo nosaltres més molt també ja tot tots totes altre altres cada pot durant després
        """,
        titles="sr sra dr dra p.ex",
        short_forms="etc pàg núm",
    ),
    "da": Entry(
        "Danish",
        "danish",
        negations="ikke aldrig ingen intet uden hverken",
        stop_words="""
        og i at det en et den de der til er som på med af for var har havde have han hun jeg vi du man sig sin sit
        sine hans hendes deres vores dem ham om men eller så da når hvis fordi fra ved over under efter før mod mellem
        ud op blev bliver blive blevet være været kan kunne skal skulle vil ville må denne dette disse hvad hvem hvor
        hvornår hvorfor hvordan hvilken hvilket hvilke også kun meget mange mere alle andre nogle noget end nu her
        """,
        titles="hr dr f.eks bl.a ca dvs jf kl nr",
        short_forms="osv mv kr mio",
        has_ordinals=True,
    ),
    "de": Entry(
        "German",
        "german",
        negations="nicht nie niemals kein keine keinen keinem keiner keines nichts niemand ohne weder",
        stop_words="""
        der die das den dem des ein eine einen einem einer eines und oder aber sondern denn doch dass daß weil wenn ob
        als wie da damit während obwohl in im ins an am auf aus bei beim bis durch für gegen hinter mit nach neben
        seit über um unter von vom vor zu zum zur zwischen ab wegen ich du er sie es wir ihr man mich mir dich dir
        sich uns euch ihn ihm ihnen mein meine sein seine seinen seinem seiner seines ihre ihren ihrem ihrer ihres
        unser unsere dieser diese dieses diesen diesem deren dessen ist sind bin war waren gewesen sei wäre hat haben
        habe hatte hatten wird werden wurde wurden worden würde kann können konnte konnten muss müssen musste soll
        sollen sollte will wollen darf was wer wen wem wessen wo wann warum wieso woher wohin womit wofür welche
        welcher welches welchen welchem viel viele vielen auch noch nur schon sehr so dann dort hier mehr etwa jedoch
        also dabei dazu daher sowie alle allen alles andere anderen einige jede jeder jedes immer wieder bereits jetzt
        nun gibt selbst
        """,
        titles="dr prof hr fr st z.b bzw ca vgl nr abs sog ggf inkl evtl d.h u.a bzgl",
        short_forms="usw etc mio mrd jh str",
        has_ordinals=True,
    ),
    "eo": Entry(
        "Esperanto",
        "esperanto",
        negations="ne neniam neniu nenio sen nek",
        stop_words="""
        la kaj aŭ sed ke se ĉar de da en al el kun por per pri pro sur sub inter ĝis post dum mi vi li ŝi ĝi ni ili
        oni si sia lia ĝia ilia estas estis estos esti havas kiu kiuj kio kion kie kiam kial kiel kiom tiu tiuj tio ĉi
        ĉu ĉiuj ankaŭ nur tre pli plej ol
        """,
        titles="s-ro d-ro ekz",
        short_forms="ktp",
    ),
    "es": Entry(
        "Spanish",
        "spanish",
        negations="no nunca jamás ni sin ningún ninguno ninguna nadie nada tampoco",
        stop_words="""
        el la los las lo un una unos unas de del a al en con por para sobre entre hasta desde hacia contra según
        durante tras ante bajo y e o u pero sino que porque si aunque como cuando donde mientras pues qué quién
        quiénes cuál cuáles cuándo dónde cómo cuánto cuánta cuántos cuántas quien cual cuales cuyo cuya yo tú él ella
        ellos ellas nosotros usted me te se nos le les mi mis tu su sus nuestro nuestra este esta estos estas esto ese
        esa esos esas eso aquel es son era eran fue fueron ser sido siendo sea será serán sería está están estaba
        estaban estar ha han he hemos había habían haber hay tiene tienen tenía tuvo puede pueden debe hace hacer hizo
        más menos muy mucho muchos muchas también ya aún solo sólo así tan tanto todo toda todos todas otro otra otros
        otras cada algún algunos algunas mismo misma además después antes ahora aquí dijo embargo
        """,
        titles="sr sra srta dr dra ud uds prof lic av p.ej ee aprox",
        short_forms="etc pág núm art uu",
    ),
    "et": Entry(
        "Estonian",
        "estonian",
        negations="ei mitte pole ilma ega ära",
        stop_words="""
        ja ning või aga kuid et kui sest nagu on oli olid olla olnud see selle seda need nende mina sina tema ta meie
        me nad oma mis mida mille kes kelle kus millal miks kuidas milline kas ka veel juba ainult väga kõik siis nii
        üle pärast enne vahel koos poolt kohta
        """,
        titles="hr pr dr nt u",
        short_forms="jne jm lk",
        has_ordinals=True,
    ),
    "eu": Entry(
        "Basque",
        "basque",
        negations="ez inoiz gabe ezin inor ezer",
        stop_words="""
        eta edo baina ere da dira zen ziren du dute ditu zuen zuten izan dago daude bat batzuk hau hori hura honen
        horren bere beren ni zu gu haiek zer nor non noiz zergatik nola zein zenbat oso baino bezala arte ondoren
        gehiago beste egin
        """,
        short_forms="etab",
        has_ordinals=True,
    ),
    "fi": Entry(
        "Finnish",
        "finnish",
        negations="ei en et emme ette eivät eikä älä ilman koskaan",
        stop_words="""
        ja tai sekä mutta vaan että jos kun koska kuin vaikka on ovat oli olivat olla ollut olisi se sen sitä siitä
        siinä ne niiden niitä tämä tämän tätä nämä minä sinä hän hänen me te he heidän joka jonka jota jossa jotka
        mikä mitä minkä missä mistä milloin miksi miten kuinka kuka kenen myös vain jo vielä hyvin niin nyt sitten
        kaikki kanssa mukaan jälkeen ennen aikana yli noin voi kuitenkin
        """,
        titles="esim mm ns n ks tri",
        short_forms="jne ym yms",
        has_ordinals=True,
    ),
    "fr": Entry(
        "French",
        "french",
        negations="ne n pas jamais ni sans aucun aucune rien non nul",
        stop_words="""
        le la les l un une des du de d à au aux en dans sur sous avec par pour chez entre vers contre depuis pendant
        après avant selon lors jusqu et ou mais donc car que qu si comme quand lorsque parce qui quoi dont où quel
        quelle quels quelles combien comment pourquoi lequel laquelle je j tu il elle on nous vous ils elles me m te t
        se s lui leur leurs eux y mon ma mes son sa ses notre nos votre vos ce c cet cette ces cela ça celui celle
        ceux est sont suis était étaient été être sera seront serait soit fut a ont ai avons avez avait avaient avoir
        eu aura peut peuvent doit fait faire plus moins très aussi encore déjà bien ainsi alors puis tout toute tous
        toutes autre autres même chaque plusieurs quelques également
        """,
        titles="m mm mme mlle dr pr me st ste cf env av",
        short_forms="etc art p",
    ),
    "ga": Entry(
        "Irish",
        "irish",
        negations="ní níl níor nach nár ná gan",
        stop_words="""
        an na agus nó ach go gur a ar ag as de do le ó i in sa san faoi chun idir is tá bhí atá bhfuil raibh beidh ba
        mé tú sé sí sinn sibh siad é í iad mo seo sin cad cé cá cathain conas mar freisin gach eile leis den don
        """,
        titles="dr",
        short_forms="srl",
    ),
    "is": Entry(
        "Icelandic",
        None,
        negations="ekki aldrei enginn ekkert án hvorki",
        stop_words="""
        og eða en að sem ef í á af til um við með fyrir frá eftir úr er eru var voru vera verið hefur hafa hafði ég þú
        hann hún það þeir þær þau sig þess því þessi þetta hvað hver hvar hvenær hvernig einnig mjög svo þá þegar
        """,
        titles="dr t.d þ.e m.a",
        short_forms="o.fl",
        has_ordinals=True,
    ),
    "it": Entry(
        "Italian",
        "italian",
        negations="non mai né senza nessun nessuno nessuna niente nulla neanche no",
        stop_words="""
        il lo la i gli le l un uno una di d del dello della dei degli delle dell a ad al allo alla ai agli alle all da
        dal dalla dai dalle dall in nel nello nella nei negli nelle nell con su sul sulla sui sulle sull per tra fra
        dopo prima durante verso contro e ed o ma però che se perché come quando dove mentre chi cosa cui quale quali
        qual quanto quanta quanti quante io tu lui lei noi voi loro mi ti si ci vi ne mio suo sua suoi sue nostro
        questo questa questi queste quello quella quelli ciò è sono era erano fu furono essere stato stata stati state
        sia sarà ha hanno ho aveva avevano avere viene può possono deve fa fare più meno molto molti anche ancora già
        solo così poi tutto tutta tutti tutte altro altra altri altre ogni alcuni stesso
        """,
        titles="sig sig.ra dott prof avv ing es",
        short_forms="ecc pag art",
    ),
    "nl": Entry(
        "Dutch",
        "dutch",
        negations="niet nooit geen niets niemand zonder noch nergens",
        stop_words="""
        de het een en of maar want dat omdat als dan toen terwijl van in op aan met voor door bij naar uit over onder
        tussen tot om na tegen sinds tijdens te ik jij je u hij zij ze wij we men me hem haar hen hun ons onze mijn uw
        zich die dit deze er daar hier is zijn ben was waren geweest heeft hebben heb had hadden wordt worden werd
        werden zal zullen zou kan kunnen kon moet moeten mag wil wat wie waar wanneer waarom hoe hoeveel welk welke
        ook nog al alleen zeer zo nu wel meer veel alle andere elke echter dus
        """,
        titles="dhr mevr dr prof mr ir drs bijv o.a ca nr",
        short_forms="enz etc blz",
    ),
    "no": Entry(
        "Norwegian",
        "norwegian",
        negations="ikke ikkje aldri ingen ingenting uten verken",
        stop_words="""
        og i å at det en et ei den de der til er som på med av for var har hadde ha han hun jeg eg vi du man seg sin
        sitt sine hans hennes deres vår dem ham om men eller så da når hvis fordi fra ved over under etter før mot
        mellom ut opp inn ble blir bli blitt være vært kan kunne skal skulle vil ville må denne dette disse hva hvem
        hvor hvorfor hvordan hvilken hvilket hvilke også bare mye mange mer alle andre noen noe enn nå her sier ifølge
        får fikk ein eit dei frå
        """,
        titles="dr f.eks bl.a ca dvs jf kl nr st",
        short_forms="osv mv kr mill",
        has_ordinals=True,
    ),
    "pt": Entry(
        "Portuguese",
        "portuguese",
        negations="não nunca jamais nem sem nenhum nenhuma ninguém nada",
        stop_words="""
        o a os as um uma uns umas de do da dos das em no na nos nas num numa ao aos à às por pelo pela pelos pelas
        para com sobre entre até desde contra durante após sob e ou mas porém que porque se como quando onde enquanto
        pois quem qual quais quanto quanta quantos quantas cujo eu tu ele ela eles elas nós você me te lhe lhes meu
        minha seu sua seus suas nosso nossa este esta estes estas isto esse essa esses essas isso aquele deste desta
        desse dessa neste nesta é são era eram foi foram ser sido sendo seja será serão está estão estava estar há
        havia tem têm tinha ter teve pode podem poderá deve devem deverá faz fazer mais menos muito muitos muitas
        também já ainda só apenas assim todo toda todos todas outro outra outros outras cada alguns algumas mesmo
        depois antes
        """,
        titles="sr sra dr dra prof profa av ex",
        short_forms="etc pág art",
    ),
    "ro": Entry(
        "Romanian",
        "romanian",
        negations="nu niciodată nici fără nimeni nimic niciun nicio",
        stop_words="""
        și şi sau dar iar că ca să dacă deoarece de la în din cu pe pentru prin despre după între până sub spre către
        un o unui unei niște al a ai ale cel cea cei cele lui eu tu el ea noi voi ei ele se s își îl le l lor său sa
        sale acest această acesta aceasta aceste acești este e sunt era erau fost fi fie au am are avea avut va vor ar
        poate pot ce cine care cui unde când cum cât câte câți mai foarte doar deja tot toate toți alte fiecare fiind
        """,
        titles="dl dna dr prof sf str nr",
        short_forms="etc pag",
    ),
    "sv": Entry(
        "Swedish",
        "swedish",
        negations="inte ej aldrig ingen inget inga utan varken",
        stop_words="""
        och i att det en ett den de där till är som på med av för var har hade ha han hon jag vi du man sig sin sitt
        sina hans hennes deras vår dem honom om men eller så då när eftersom från vid över under efter före mot mellan
        genom ut upp blev blir bli vara varit kan kunde ska skulle vill måste denna detta dessa vad vem varför hur
        vilken vilket vilka också även bara mycket många mer alla andra några något än nu här finns
        """,
        titles="dr t.ex bl.a ca dvs s.k kl nr",
        short_forms="osv m.m kr",
    ),
}

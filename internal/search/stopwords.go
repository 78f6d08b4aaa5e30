package search

// defaultStopWords are stop words in every query.
const defaultStopWords = `a about after also am an and any are as at be because been before being both but by
	can could d did didn do does doesn doing don during each for from had has have having he her here
	hers him his how i if in into is isn it its just ll m me might my no nor not of on or our re s shall she should
	so some such t than that the their them then there these they this those to too us ve very was wasn
	we were what when where which while who whom whose why will with would you your
	の は が を に で と も へ か です ます した して 的 了 是 什么`

// languages lists function words that are stop words only in a query in that language. A distinctive
// word identifies the language alone, and a weak one together with another function word. An
// ambiguous one is common in English too, as a word, an acronym or a name (die, mit, jest).
//
//nolint:misspell // The words are not English.
var languages = [...]struct{ distinctive, weak, ambiguous string }{
	{ // German
		distinctive: `aber alle auch auf aus bei beim bis damit dann das dass dazu dein denn dich diese diesem diesen dieser dieses doch durch ein
		eine einem einen einer eines etwas euch für gegen gibt habe haben habt hatte hatten ich ihm ihn ihnen ihr ihre jetzt kann
		kein keine konnte können machen mein meine mich muss müssen nach nicht noch nur oder ohne schon sehr sein seine seit sich sie
		sind soll sollen sollte sollten und uns unser unsere unserem unseren unserer unter über viel viele vom von vor wann waren
		warum wegen weil welche welchem welchen welcher welches wenn werden weshalb wessen wie wieso wir wird wofür woher wohin womit
		wurde wurden würde zu zum zur zwischen`,
		weak:      `dem der ist wem wen wer wo`,
		ambiguous: `als also am an bin da den des die dies dir du er es hast hat im in ins man mir mit ob so um war was will`,
	},
	{ // French
		distinctive: `afin alors aussi avaient avais avait avec avez avoir avons à ce cela celle celui ces cet cette chez combien comme ça dans de
		depuis doit donc elles entre et étaient était été êtes être fait faut ils je la laquelle le lequel les leur leurs lors lui
		mais même notre nous où parce peut pourquoi qu quand que quel quelle quelles quels qui quoi sommes sont suis sur tous tout
		toutes très une votre vous`,
		weak: `elle est il ou un`,
		ambiguous: `a ai as au aux avant c car comment d des dont du en j l m ma me mes mon n ne ni non nos on ont par pas pendant plus pour s sa
		sans se ses si son sous t ta te tes ton tu vers vos y`,
	},
	{ // Spanish
		distinctive: `aquí como cómo cual cuando cuál cuáles cuándo cuánto cuántos de desde donde dónde el ellas ellos entre esa esas ese eso esos
		esta estaba estamos estas está están este esto estos él fue fueron había hace hacemos hacia hasta hemos la las le les los más
		muy nosotros nuestra nuestras nuestro nuestros pero por porque puede que qué quien quién sido sobre también tenemos tiene una
		unas unos`,
		weak:      `del ella hay sus un uno`,
		ambiguous: `a al ante con e en era es ha han has he lo me mi mis ni no nos o para se ser si sin somos son soy su te tu u y ya yo`,
	},
	{ // Italian
		distinctive: `abbiamo agli alla alle allo anche avete aveva che cosa dagli dalla dalle degli della delle dello erano essere è gli hanno la
		le loro negli nei nel nella nelle nello noi nostra nostre nostri nostro perchè perché più può quale quali quando quanto
		quella quelle quelli quello questa queste questi questo senza siamo sono stato sua sugli sul sulla sulle suo una voi`,
		weak: `cui dei del di il un uno`,
		ambiguous: `a ad ai al all c chi ci come con d da dai dal dell dove e ed era fra ha hai ho i in io l lo ma mi ne nell non o per se si
		stata su sui tra`,
	},
	{ // Portuguese
		distinctive: `aos aquela aquele até à às como de depois ela elas ele eles entre essa esse esta estamos está estão este é foi foram há isso
		isto já mais meu minha muito não nossa nossas nosso nossos nós numa onde pela pelas pelo pelos pode por porque porquê quais
		qual quando quanto que quem quê são seu sobre sua também temos têm tinha uma umas você`,
		weak:      `em ou uns`,
		ambiguous: `a ao as com da das do dos e era eu mas me na nas no nos num o os para se sem ser tem um`,
	},
	{ // Dutch
		distinctive: `aan bij daar de deze dit een geen haar heb hebben hebt heeft het hier hij ik jij jullie kunnen maar mijn moet moeten naar
		niet nog omdat ons onze ook tegen tussen uit voor waar waarom wanneer waren wat welk welke werd werden wie wij worden wordt
		zal zich zij zijn zonder zou`,
		weak:      `hoe hun ze zo`,
		ambiguous: `al als ben dan dat die door en er had in is je kan me met na of om op over te toen tot u van was we`,
	},
	{ // Swedish
		distinctive: `är blev blir där denna dessa det detta efter eller ett för från hade här hur inte när någon något och också över på så ska
		skulle varför varit vår våra vårt vem vilka vilken vilket`,
		weak:      `att av hon jag vad`,
		ambiguous: `de dem den din du en han har i kan man med men mig min mot ni nu om oss sig sin som till under ut var vara vi vid`,
	},
	{ // Danish and Norwegian
		distinctive: `å blev blir bliver denne det dette disse efter eller etter fordi hadde havde hva hvad hvem hvilke hvilken hvilket hvis hvor
		hvordan hvorfor hvornår ikke jeg når også på så skal skulle vår våre vårt ved vores være været vært`,
		weak: `af av hun og til`,
		ambiguous: `at ble de deg dem den der dig din du en er et for fra han har i kan man med meg men mig min mod mot om os oss seg sig sin som
		ud under ut var vi vil`,
	},
	{ // Polish
		distinctive: `aby albo będzie być był była było były czemu czy dla dlaczego gdy gdzie jak jaka jaki jakie jako jego jej jesteśmy jeśli już
		kiedy kto która które którego której który lub mamy może można nasz nasza nasze nie oraz przed przez przy są się tego tej też
		tylko tym że żeby`,
		ambiguous: `a ale bez bo by ci co do go i ich ile ja jest ma mi my na nad nam nas o od on ona po pod ta tak te ten to u w we z za ze`,
	},
	{ // Czech
		distinctive: `aby byl byla byli bylo být což jak jaká jaké jako jaký jsem jsme jsou jste kdo kdy když která které který máme naše náš nebo
		není proč před přes při také že`,
		weak:      `kde`,
		ambiguous: `a ale bez by co do i je k ke má mezi my na nad ne o od po pod pro s se si ta tak ten to u v ve z za ze`,
	},
	{ // Russian and Ukrainian
		distinctive: `а або але без був була були було бы был была были было быть в вам вас во вона вони вот все вы від він где да де для до его ее
		если есть еще же з за зачем и из или им их к как какая какие какой когда коли кто ли меня ми мне мы на навіщо над нам нас наш
		наша наше наши не нет но о об он она они оно от по под после почему при про с сколько со та так там то тоже только ты у уже
		хто це цей чем чи чому что чтобы що щоб эта эти это этого этой этом этот я як яка який які є і із`,
	},
	{ // Finnish
		distinctive: `ei emme että ettei joka jotka kanssa koska kuinka kuka kun meidän meillä mikä miksi milloin missä mistä mitä miten mutta myös
		ole olemme oli olla onko ovat tämä tämän`,
		weak:      `ja jos tai vai`,
		ambiguous: `en he me ne on se te`,
	},
	{ // Romanian
		distinctive: `această acest acesta avem când că cum dacă de despre după este fără fost în la noastră nostru pentru prin său sunt și şi unde`,
		weak:        `ce cu pe sau să un unei unui`,
		ambiguous:   `a ai al am are au care din e ea el mai ne noi nu o se`,
	},
	{ // Hungarian
		distinctive: `az azt egy ez ezt és hogy hogyan hol melyik mert miért mikor milyen nem nincs vagy`,
		weak:        `csak meg mint`,
		ambiguous:   `a be de el ha is ki le már mi mit van volt`,
	},
	{ // Greek
		distinctive: `από αυτό για γιατί δεν ένα έχουμε είναι η ήταν θα και με μια να ο όταν οι πότε ποιος που πού πώς σε στη στην στο τα τη την
		της τι το τον του των`,
	},
	{ // Turkish
		distinctive: `bir değil gibi hangi için ile nasıl neden nedir nerede niçin niye şu veya yok`,
		weak:        `biz bu mü mı`,
		ambiguous:   `ama da de en ki mi mu ne o var ve`,
	},
}

"""Roles, and lower-case words in a field's name or beside its values, that tell what its digits are."""

from xqmid import lazy


def words(text: str) -> frozenset[str]:
    """The set of the words in `text`."""
    return frozenset(text.split())


#: Roles whose values stay text, whatever they look like.
CODE_ROLES = words("title sku model gtin code phone version time doors weekday")
#: Roles whose values stay text unless they are plainly amounts or dates.
PROSE_ROLES = words("subtitle description text address author last-poster last-topic signature")
DATE_ROLES = words("date end-date updated deadline last-post-date joined")
MONEY_ROLES = words(
    "price old-price member-price unit-price price-with-tax monthly-payment saving shipping salary"
)
COUNT_ROLES = words(
    "reviews views comments replies votes likes followers posts threads photos attachments colors variants "
    "sold rank number year"
)
#: Roles in which 1.250 is over a thousand.
LARGE_ROLES = words("area plot-area points count")
#: Roles whose numbers are never shortened to such as 1.2K.
SMALL_ROLES = words("rating rooms bathrooms floor rank number year photos attachments colors variants")
MEASURE_ROLES = words("area plot-area distance weight duration file-size")
NUMBER_ROLES = (
    MONEY_ROLES | COUNT_ROLES | LARGE_ROLES | MEASURE_ROLES | words("rating rooms bathrooms floor discount")
)
#: Roles of records that lie ahead, and of those that lie behind.
EVENT_ROLES = words("venue doors support organizer deadline end-date")
POST_ROLES = words("author replies views comments votes likes posts last-post-date updated company")

#: Digits that name something: nobody adds them up.
CODES = words(
    "phone telephone tel mobile fax isbn issn ean upc gtin asin sku mpn barcode zip zipcode postcode "
    "postal plz cep version ver release firmware code case docket model serial account iban doi ip "
    "telefon teléfono téléphone telefono telefone телефон артикул версия 전화 전화번호 연락처 우편번호 "
    "버전 사건번호 電話 電話番号 郵便番号 电话 邮编 版本"
)
#: Fields whose words belong to the value, even if all the records share them.
NAMES = words("title name headline heading subject address street description summary 제목")
#: Things that are counted, so that their number is whole.
COUNTS = words(
    "count total reply replies view views comment comments vote votes like likes review reviews ratings "
    "answer answers post posts topic topics thread threads download downloads follower followers member "
    "members hit hits bid bids reads visits shares forks citations items results pages stock sold left "
    "available population quantity qty antwort antworten aufrufe kommentar kommentare bewertung "
    "bewertungen beiträge stimmen seiten einwohner réponse réponses vues commentaire commentaires avis "
    "respuesta respuestas vistas visitas comentarios votos opiniones risposte commenti recensioni visite "
    "respostas comentários avaliações reacties ответов ответы просмотров просмотры комментариев "
    "комментарии отзывов 조회 조회수 댓글 댓글수 추천 추천수 답글 답변 리뷰 후기 좋아요 공감 구매 재고 "
    "閲覧 閲覧数 コメント 返信 レビュー 回复 回覆 浏览 瀏覽 阅读 评论 評論 点击 查看"
)
#: East Asian words that follow a number of things, whatever stands before it.
COUNTERS = words("개 건 명 종 대 곳 件 人 個 个 名")
#: Those of `COUNTS` that are never fractions.
COUNTED = (COUNTS - words("total quantity qty stock left available count")) | words("year rank")
PRICES = words(
    "price prices cost amount fee fare salary rent total preis prix precio prezzo preço цена 가격 価格 价格"
)
#: These outweigh a word of `CODES`, as in "release year" and "account balance".
QUANTITIES = COUNTS | PRICES | words("year balance size rate share users lines")
#: Words that some numbers of a field may have and others not.
BESIDE_NUMBERS = words("~ ≈ ca. ca approx. approx about etwa env. около 약 約")
#: Words that some prices of a field may have and others not; underscores join a phrase.
BESIDE_PRICES = words(
    "from starting_at starting_from starts_at only now each ea ea. price sale sale_price free_shipping * "
    "+ ~ ～ ab nur je dès à_partir_de a_partir_de desde por da vanaf från fra od от 부터 から 起 (税込)"
)
#: Fields in which 2024.1.2 is not a date.
VERSIONS = words("version ver firmware build версия 버전 版本")
#: Fields in which 3/9 is the third of nine.
FLOORS = words("floor storey etage этаж 층")
#: Fields in which 10.30 is not a fraction.
TIMES = words("date time datum uhrzeit fecha hora heure 날짜 등록일 작성일 日付 日期")
#: Fields whose two-digit years may lie in another century.
HISTORY = words("born birth birthday birthdate dob died death founded established built 생년월일")
#: Before an amount, these make it a condition, as in "Free shipping over $50".
CONDITION = lazy.regex(r"(?i)\b(?:free|gratui?t|gratis|grátis|kostenlos|\w+frei\b|over\b|above\b)|무료|無料")
#: After a number, these make it a time, a place in an order or a bound.
NOT_A_UNIT = lazy.regex(r"\b(ago|[ap]\.?m|uhr|st|nd|rd|th|bce?|ad|назад)\b|(전|前|월|月|이하|以下)$")
#: The spans of time that a wage or a rent is paid for.
PERIODS = lazy.regex(
    r"(?P<hour>\b(?:hour(?:ly)?|hr|h|std|stunde|час)\b|시급|時給)|"
    r"(?P<day>\b(?:day|daily|night|tag|nacht|день|сутки|смену)\b|일급|日給)|"
    r"(?P<week>\b(?:week(?:ly)?|wk|pw|woche|неделю)\b|주급|週給)|"
    r"(?P<month>\b(?:month(?:ly)?|mo|mth|pcm|monat(?:lich)?|mtl|мес|месяц)\b|월급|月給|月収)|"
    r"(?P<year>\b(?:year(?:ly)?|yr|annum|annually|p\.a|jahr|jährlich|год)\b|연봉|年収|年俸)"
)

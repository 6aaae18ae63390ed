"""The phrases by which pages say that they are not the content, in the web's main languages."""

import re

from xqmid import lazy

NO_RESULTS_IN = {
    "en": r"\b(?:no|0|zero) (?:\w+ )?(?:results?|matches|items|products|records|books|entries|jobs|listings)"
    r"\b|did not match|nothing (?:was )?found",
    "de": "keine (?:ergebnisse|treffer|produkte)",
    "fr": "aucun (?:résultat|produit)",
    "es": "(?:sin|no hay|no se encontraron) resultados",
    "pt": "nenhum resultado",
    "it": "nessun risultato",
    "nl": "geen resultaten",
    "ru": "ничего не найдено",
    "pl": "brak wyników",
    "ko": "결과가 없|상품이 없|게시[물글]이 없",
    "ja": "該当する.{0,12}(?:ありません|見つかりません)",
    "zh": "没有找到(?:相关|符合)|暂无(?:数据|结果)|查無",
}
NO_RESULTS = lazy.regex("|".join(NO_RESULTS_IN.values()), re.IGNORECASE)
BOT_BLOCK = lazy.regex(
    r"^just a moment|^attention required|checking (?:your browser|if the site connection)|^access denied|"
    r"(?:verify(?:ing)?|confirm|prove|sure) (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a (?:ro)?bot)|"
    r"are you (?:a )?(?:human|robot)|not a robot|robot (?:check|or human)|unusual traffic|"
    r"automated (?:access|requests)|^captcha|"
    r"(?:complete|solve|enter) the (?:captcha|security check|characters)|pardon our interruption|"
    r"you have been blocked|request (?:was |has been )?(?:blocked|rejected)|too many requests|^ddos-guard|"
    r"kein roboter|ein mensch sind|zugriff verweigert|pas un robot|êtes (?:un )?humain|accès refusé|"
    r"no (?:eres|soy) un robot|eres (?:un )?humano|acceso denegado|não (?:é|sou) um robô|acesso negado|"
    r"non sei un robot|geen robot|не робот|доступ (?:запрещ[её]н|ограничен)|로봇이 아|자동 ?입력 ?방지|"
    r"보안 ?문자|비정상적인 (?:접근|트래픽)|접근이 (?:차단|제한)|ロボットではありません|"
    r"アクセスが(?:拒否|制限)|人机验证|安全验证|访问被拒绝",
    re.IGNORECASE,
)
MAINTENANCE = lazy.regex(
    r"(?:under(?:going)?|down for|scheduled|closed for|performing) (?:\w+ )?maintenance|"
    r"^(?:site )?maintenance(?: mode)?$|temporarily (?:unavailable|offline)|service unavailable|"
    r"(?:we|site)(?:['’]ll| will) be (?:right )?back|wartungs(?:arbeiten|modus)|vorübergehend nicht|"
    r"en maintenance|en mantenimiento|em manutenção|in manutenzione|in onderhoud|przerwa techniczna|"
    r"технические работы|(?:시스템|서비스|서버) ?점검|점검 ?중|メンテナンス中|(?:系统|网站)维护|维护中|"
    r"維護中",
    re.IGNORECASE,
)
NOT_FOUND = lazy.regex(
    r"^(?:404|410)\W*$|(?:error|fehler|erreur|erro|errore|ошибка|http)\W*404\b|"
    r"\b404\W*(?:error|not found|page)|^not found$|"
    r"(?:page|file|url|document)\b.{0,50}\b(?:not (?:be )?found|can(?:no|['’])t be found|does(?: not|"
    r"n['’]t) exist|no longer (?:exists|available)|has (?:been )?(?:moved|removed))|"
    r"(?:can(?:no|['’])t|could(?: not|n['’]t)) find (?:the|that|this) page|"
    r"seite (?:\w+ ){0,3}nicht gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|"
    r"pagina (?:non trovata|niet gevonden)|nie znaleziono strony|страница не найдена|sayfa bulunamadı|"
    r"페이지를 찾을 수 없|존재하지 않는 페이지|ページが見つかりません|ページは見つかりません|页面不存在|"
    r"页面未找到|找不到(?:页面|網頁|网页|頁面)",
    re.IGNORECASE,
)
ERROR = lazy.regex(
    r"^(?:error|fehler|erreur|erro|errore|ошибка|오류|エラー|错误)\W*(?:[45]\d\d\b.*)?$|"
    r"^(?:40[013]|50[0234])\W*$|(?:internal )?server error|bad gateway|gateway time-?out|bad request|"
    r"^(?:403\W*)?forbidden$|(?:http )?error [45]\d\d\b|something went wrong|"
    r"an? (?:\w+ )?error (?:has )?occurred|(?:application|runtime|database|fatal) error|"
    r"error establishing a database|ein fehler ist aufgetreten|"
    r"une erreur (?:est survenue|s['’]est produite)|(?:se ha producido|ha ocurrido) un error|"
    r"ocorreu um erro|si è verificato un errore|произошла ошибка|오류가 발생|エラーが発生|服务器错误|"
    r"發生錯誤|发生错误",
    re.IGNORECASE,
)
LOGIN = lazy.regex(
    r"(?:please |member |user |customer |account )?(?:(?:log|sign)[ -]?(?:in|on)\b|anmeld(?:en|ung)|"
    r"einloggen|(?:se )?connect?[ex](?:ion|r)|identifiez-vous|inici(?:ar|o de) sesión|iniciar sessão|"
    r"entrar|accedi|inloggen|zaloguj|logowanie|вход|войти|авторизация|giriş yap|(?:회원 ?)?로그인|"
    r"ログイン|(?:用户)?登[录入錄]).{0,40}",
    re.IGNORECASE,
)
LOGIN_REQUIRED = lazy.regex(
    r"(?:log|sign)[ -]?in (?:is )?required|(?:log|sign) ?in to (?:continue|view|access)|"
    r"authentication required|"
    r"(?:must|need to) (?:be )?(?:log|sign)(?:g?ed)? ?in to (?:continue|view|access|see)|"
    r"session (?:has )?expired|anmeldung erforderlich|connexion requise|debes? iniciar sesión|"
    r"требуется авторизация|로그인이 필요|로그인 후 이용|ログインが必要|ログインしてください|请先登录|"
    r"請先登入",
    re.IGNORECASE,
)
CONSENT = lazy.regex(
    r"\bcookies?\b(?! recipe)|consent|before you continue|your privacy|"
    r"privacy (?:choices|settings|preferences)|bevor sie|einwilligung|privatsphäre|avant de continuer|"
    r"vie privée|antes de continuar|privacidad|쿠키|クッキー|куки",
    re.IGNORECASE,
)
ACCEPT = lazy.regex(
    r"accept|agree|allow all|akzeptieren|zustimmen|einverstanden|acept|aceit|accett|akkoord|zgadzam|"
    r"принять|동의|同意|接受",
    re.IGNORECASE,
)
NEEDS_SCRIPT = lazy.regex(
    r"(?:enable|requires?|needs?|turn on|without|activer|activa|habilit\w+|включите) javascript|"
    r"javascript (?:is |must be )?(?:required|disabled|enabled|aktivieren|を有効)|"
    r"자바스크립트를? (?:활성|허용|사용)|启用 ?javascript",
    re.IGNORECASE,
)
LOADING = lazy.regex(
    r"loading|please wait|wird geladen|chargement|cargando|carregando|загрузка|로딩|불러오는|読み込み|加载",
    re.IGNORECASE,
)

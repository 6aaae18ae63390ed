xquery version "3.1";
(:~ The rule for library. The context item is a page's XHTML, as xqmid tidy writes it.
    General functions come first; all that is particular to the site is under "Records and fields". :)
declare namespace h = "http://www.w3.org/1999/xhtml";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";

(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ The base up to the last slash of its path. :)
declare variable $local:folder as xs:string := string(local:mended(
  replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/"
));

(:~ The base's scheme and host. :)
declare variable $local:origin as xs:string := replace($local:folder, "^([^:/]+:(//[^/]*)?)?.+", "$1");

(:~ What each element does to its text. :)
declare variable $local:roles as map(xs:string, xs:string) := map:merge((
  tokenize("script style template noscript svg iframe object video audio canvas select textarea
    datalist title rp rt noembed noframes") ! map:entry(., "unread"),
  tokenize("address article aside blockquote br button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu
    nav ol p pre section summary table tbody td tfoot th thead tr ul") ! map:entry(., "block"),
  tokenize("sup span small") ! map:entry(., "small")
));

(:~ The content of a typed element: the value, or nil if there is none, and what the page showed. :)
declare function local:typed($text as xs:string, $value as xs:string?) as node()+ {
  if (exists($value))
  then (attribute text { $text }, text { $value })
  else (attribute xsi:nil { "true" }, attribute text { $text })
};

(:~ What stands in the place of "#", in ASCII digits, for each form that the text has: 12 for "12 votes". :)
declare function local:within($text as xs:string, $forms as xs:string+) as xs:string* {
  let $length := string-length($text)
  where $length le 80
  let $text := translate(
    $text,
    "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९，．٬٫",
    "0123456789012345678901234567890123456789,.,."
  )
  for $form in $forms
  let $before := substring-before($form, "#")
  where starts-with($text, $before) and ends-with($text, substring-after($form, "#"))
  return substring($text, string-length($before) + 1, $length - string-length($form) + 1)
};

(:~ A number in XML's spelling, if it is well grouped, has no leading zero and has at most 18 digits. :)
declare function local:numeral($text as xs:string, $group as xs:string, $mark as xs:string) as xs:string? {
  let $english := translate($text, $group || $mark || ",.−–" || "’"[$group eq "'"], ",.??--,")
  let $sign := substring($english, 1, 1)[. = ("-", "+")]
  let $unsigned := substring($english, 1 + count($sign))
  let $whole := substring-before($unsigned || ".", ".")
  let $fraction := substring-after($unsigned, ".")
  let $shape := translate($whole, "123456789", "000000000")
  let $digits := translate($whole, ",", "")
  where $unsigned and not(translate($digits || $fraction, "0123456789", "")) and not(ends-with($unsigned, "."))
  where $digits eq $whole
    or ends-with("000,000,000,000,000,000", $shape) or ends-with("00,00,00,00,00,000", $shape)
  where $whole eq "0" or not(substring($whole, 1, 1) = ("0", ","))
  where string-length($digits || $fraction) le 18
  return $sign[. eq "-"] || head(($digits[.], "0")) || "."[$fraction] || $fraction
};

(:~ Reads a whole number that is grouped as the example is. :)
declare function local:integer($text as xs:string, $example as xs:string, $forms as xs:string+) as node()+ {
  let $group := substring($example, 2, 1)
  return local:typed($text, head(local:within($text, $forms) ! local:numeral(., $group, $group)))
};

(:~ The code of a currency whose sign means the same on every site. :)
declare function local:currency($sign as xs:string) as xs:string? {
  map {
    "€": "EUR", "£": "GBP", "₩": "KRW", "원": "KRW", "円": "JPY", "₹": "INR", "₽": "RUB", "₺": "TRY",
    "zł": "PLN", "US$": "USD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "R$": "BRL"
  }($sign),
  $sign[. = ("USD", "EUR", "GBP", "JPY", "CNY", "KRW", "INR", "CHF", "CAD", "AUD", "SEK", "NOK", "DKK", "PLN")]
};

(:~ Reads one amount, spelt as the example is, and its currency. Two raised digits are cents. :)
declare function local:money(
  $text as xs:string, $example as xs:string, $signs as map(xs:string, xs:string), $forms as xs:string+
) as node()+ {
  let $mark := substring($example, 6, 1)
  let $readings :=
    for $price in local:within($text, $forms)
    (: Set "-$5" as "$-5" and "5€99" as "5,99€", then cut out the amount, its cents and the sign around them. :)
    let $price :=
      if (not(substring($price, 1, 1) = ("+", "−", "–", "-") or substring-after($price, "€"))) then $price
      else $price
        => replace("^([+−–\-])([^0-9 +−–\-]+ ?)", "$2$1")
        => replace("([0-9])€([0-9⁰¹²³⁴-⁹]{2})$", "$1,$2€")
    let $pieces := tokenize(replace(
      $price,
      "^([^0-9+−–\-]*)([+−–\-]?[0-9]([0-9.,'’ ]*[0-9])?)([.,]? ?([⁰¹²³⁴-⁹]{2})|[.,][–—\-]-?)?([^0-9]*)$",
      "$2&#9;$5&#9;$1$6"
    ), "&#9;")
    where count($pieces) eq 3
    let $cents := $pieces[2][.] ! ($mark || translate(., "⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
    let $sign := translate($pieces[3], " ", "")
    for $amount in local:numeral($pieces[1] || $cents, substring($example, 2, 1), $mark)
    (: Three decimals, where the example has two, are thousands in another spelling. :)
    where string-length(substring-after($amount, ".")) ne 3 or string-length($example) gt 8
    for $currency in head(($signs($sign), local:currency($sign)))
    return [$amount, $currency]
  let $reading := head($readings)
  return ($reading?2[.] ! attribute currency { . }, local:typed($text, $reading?1))
};

(:~ A link as a browser resolves it; nothing for one that leads nowhere. Most need no mending. :)
declare function local:url($link as xs:string?) as xs:string? {
  if (
    matches($link, "[\s\\\[\]]") or contains($link, "/.") or contains(substring-after($link, "#"), "#")
    or (contains($link, "%") and matches($link, "%([^0-9a-fA-F]|.[^0-9a-fA-F]|.?$)"))
  ) then local:resolved($link)
  else if (matches($link, "^https?://[a-zA-Z0-9.\-]*/")) then $link
  else if (not($local:origin)) then local:resolved($link)
  else if (matches($link, "^/[^/]")) then $local:origin || $link
  else if (matches($link, "^//[a-zA-Z0-9.\-]*/")) then substring-before($local:origin, ":") || ":" || $link
  else if (matches($link, "^[^/.?#]") and not(contains($link, ":"))) then $local:folder || $link
  else local:resolved($link)
};

(:~ The same for any link. fn:resolve-uri refuses links that browsers take, and misreads "?page=2". :)
declare function local:resolved($link as xs:string?) as xs:string? {
  let $link := translate($link, "&#9;&#10;&#13;", "")
  let $link := if (contains($link, " ")) then replace($link, "^ +| +$", "") else $link
  let $link := if (contains($link, "\")) then local:with-path($link, translate(?, "\", "/")) else $link
  let $first := substring($link, 1, 1)
  let $scheme := lower-case(substring-before($link, ":"))
  where not($link = ("", "#") or $scheme = ("javascript", "vbscript", "data", "blob", "about"))
  return local:mended(
    if (not($local:base) or $scheme = ("https", "http")) then $link
    else if (starts-with($link, "//")) then substring-before($local:base, ":") || ":" || $link
    else if ($first eq "/") then $local:origin || $link
    else if ($first eq "#") then substring-before($local:base || "#", "#") || $link
    else if ($first eq "?") then substring-before(translate($local:base, "#", "?") || "?", "?") || $link
    else if ($scheme and matches($scheme, "^[a-z][a-z0-9+.\-]*$")) then $link
    else $local:folder || $link
  )
};

(:~ The URL without dot segments, and with what xs:anyURI forbids escaped; nothing if its host is unusable. :)
declare function local:mended($url as xs:string) as xs:string? {
  let $origin := replace("^" || $url, "^\^(([a-zA-Z][a-zA-Z0-9+.\-]*:)?(//[^/?#]*)?).*", "$1")
  let $rest := substring($url, string-length($origin) + 1)
  let $rest :=
    if (not($origin or starts-with($rest, "/"))) then local:with-path($rest, replace(?, ":", "%3A"))
    else if (starts-with($rest, "/") and contains($rest, "/.")) then local:with-path($rest, function($path) {
      let $steps := tail(tokenize(replace($path, "/\.\.?$", "$0/"), "/"))
      return "/" || string-join(fold-left($steps, (), function($kept, $step) {
        if ($step = "..") then $kept[position() < last()] else ($kept, $step[. != "."])
      }), "/")
    })
    else $rest
  let $rest := $rest
    => replace("%([0-9a-fA-F]{2})", "&#9;$1") => replace("%", "%25") => translate("&#9;", "%")
    => replace(" ", "%20") => replace("\[", "%5B") => replace("\]", "%5D")
  let $fragment := substring-after($rest, "#")
  where matches($origin, "^([^/]*|[^/]*//([^@%\[\] ]*@)?([^:@%\[\] ]*|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)$")
  return $origin || substring($rest, 1, string-length($rest) - string-length($fragment))
    || replace($fragment, "#", "%23")
};

(:~ The link with all before its query and fragment changed. :)
declare function local:with-path($link as xs:string, $change as function(*)) as xs:string {
  let $path := replace($link, "[?#].*", "")
  return $change($path) || substring($link, string-length($path) + 1)
};

(:~ Where the node, a link around it, or the first link in it leads. :)
declare function local:href($node as node()) as attribute()? {
  ($node/ancestor-or-self::*[@href][self::h:a or self::h:run][1], $node//h:a[@href][local:shown(.)])[1]
    ! local:url(@href) ! attribute href { . }
};

(:~ The records, unless the only one is a short notice with some such words outside its links. :)
declare function local:unless-notice($records as node()*, $words as xs:string) as node()* {
  if ($records[2] or $records//h:img[@alt != ""] or string-length(normalize-space($records[1])) > 250)
  then $records
  else $records[not(matches(normalize-space(string-join(.//text()[not(ancestor::h:a)], " ")), $words, "i"))]
};

(:~ Those links that lead to another page: not greyed out, scripted, or back to this one. :)
declare function local:onward($links as element()*) as element()* {
  for $link in $links
  where not($link/(., ..)[@disabled or @aria-disabled = "true" or matches(@class, "disabled(\s|$)", "i")])
  where matches($link/@href, "^\s*[^#\s]") and not(matches($link/@href, "^\s*(javascript|mailto|tel):", "i"))
  where local:url($link/@href) ! replace(., "#.*", "") != replace($local:base, "#.*", "")
  return $link
};

(:~ A pager's link to the number after the current one; where the numbers end, its link that says "next". :)
declare function local:pager-next($pager as element()) as element()? {
  let $numbers := $pager//text()[matches(., "^[^0-9]*[0-9]{1,5}[^0-9]*$")]
  let $value := function($text) { xs:integer(replace($text, "[^0-9]", "")) }
  return head((
    for-each-pair($numbers, tail($numbers), function($this, $next) {
      if ($value($next) = $value($this) + 1 and local:standing($this) > local:standing($next)
        and matches($next, "^\P{L}*$|pag|seite|[页頁]|페이지", "i"))
      then local:onward($next/ancestor::h:a[1])
      else ()
    }),
    local:onward($pager//h:a[local:says-next(.)])
  ))
};

(:~ How much a page number stands out. The current one is no link, or else is marked or bold. :)
declare function local:standing($number as text()) as xs:integer {
  let $link := local:onward($number/ancestor::h:a[1])
  let $marked := ($number/.., $link, $link/..)[@aria-current != "false" or matches(@class,
    "(current|(^|[^n])active|selected)[a-z_\-]*(\s|$)|(^|[\s_\-])(on|curr?|sel|now)(\s|$)", "i")]
  return if ($link) then 2 * count($marked[1]) + count($number/(parent::h:b, parent::h:strong)) else 4
};

(:~ Whether the link's words, arrow or class mean "next". :)
declare function local:says-next($link as element()) as xs:boolean {
  some $label in ($link, $link/(@title, @aria-label, .//h:img/@alt), tokenize($link/@class))
  satisfies matches(normalize-space(translate($label, "&#xA0;", " ")),
    "^(next( page)?|older( posts)?|다음|下一[页頁]|次へ|weiter|suivante?|siguiente|próxima|далее|[›>→])[ ›>→»]*$", "i")
};

(:~ The next page's link where sites usually put it, for a site whose pager has not been seen. :)
declare function local:usual-next($page as node()) as element()* {
  local:onward($page//(h:link | h:a)[@rel][contains-token(@rel, "next")]),
  $page//@class[contains(., "pag") or contains(., "Pag")][matches(., "pagin|pager|pagenav", "i")]
    /..[string-length(normalize-space()) < 300] ! local:pager-next(.),
  local:onward($page//h:a[contains(@href, "page")][local:says-next(.)])
};

(:~ Whether a text is more than punctuation. :)
declare function local:has-words($text as xs:string) as xs:boolean {
  matches($text, "[\p{L}\p{N}]")
};

(:~ An element that holds copies of some of a parent's nodes, and the link around them. :)
declare function local:run($parent as node(), $nodes as node()*) as element() {
  <h:run>{ $parent/ancestor-or-self::*[@href][1]/@href, $nodes }</h:run>
};

(:~ The node; or, where a record has several in the place of one, an element that holds them all. :)
declare function local:as-one($nodes as node()*) as node()? {
  if (empty($nodes[2])) then $nodes else
    (: Where some have no class and some have, the latter are something else. :)
    let $nodes := if ($nodes[not(@class)]) then $nodes[not(@class)] else $nodes
    let $texts := $nodes ! local:text(.)
    let $different := for $text in distinct-values($texts[.]) return $nodes[index-of($texts, $text)[1]]
    return <h:run>{ head($different), tail($different) ! (text { if (self::h:p) then " " else ", " }, .) }</h:run>
};

(:~ An element for each start and the siblings that follow it, up to the next start or an end. :)
declare function local:runs($starts as element()*, $ends as element()*) as element()* {
  let $opens := map:merge((
    $starts[local:shown(.)] ! map:entry(generate-id(), true()),
    $ends[local:shown(.)] ! map:entry(generate-id(), false())
  ))
  for $parent in $starts/..
  (: Saxon 13 fails on a window that follows a "for" clause with no items, hence the nesting. :)
  return
    for tumbling window $run in $parent/node()
      start $first when $opens(generate-id($first))
      end next $next when map:contains($opens, generate-id($next))
    return local:run($parent, $run)
};

(:~ An element for what follows each anchor, up to the next of some siblings. :)
declare function local:run-after($anchors as node()*, $stops as node()*) as element()* {
  <h:runs>{
    for $anchor in $anchors[local:shown(.)]
    let $stop := $stops[. >> $anchor][local:shown(.)][1]
    return local:run($anchor/.., $anchor/following-sibling::node()[not($stop) or . << $stop])
  }</h:runs>/*[local:has-words(.)]
};

(:~ The nodes less all that is struck out or named as a former price; if that is all there is, the nodes. :)
declare function local:unstruck($nodes as node()*) as node()* {
  if (empty($nodes[2]) and not($nodes/*)) then $nodes else
    let $struck := $nodes/(.., descendant-or-self::*)[
      self::h:del or self::h:s or self::h:strike or contains(@style, "line-through")
      or @class[matches(., "line-through|strike|(^|[^a-z])(old|was|compare)($|[^a-z])", "i")]
    ]
    let $left :=
      for $node in $nodes[not((., ..) intersect $struck)]
      let $inside := $node//* intersect $struck
      return if ($inside) then local:run($node, $node//text()[local:shown(.)][not(ancestor::* intersect $inside)]) else $node
    return if ($left[local:text(.)]) then $left else $nodes
};

(:~ Whether a reader can see the node. Tidying marks what attributes and style sheets hide. :)
declare function local:shown($node as node()) as xs:boolean {
  not(
    $node/ancestor-or-self::*[@data-xqmid-hidden]
    or $node/ancestor-or-self::h:noscript or $node/ancestor-or-self::h:template
  )
};

(:~ The node's text as a reader sees it, on one line. :)
declare function local:text($node as item()) as xs:string {
  let $text := normalize-space(
    if (not($node instance of node())) then string($node)
    else if (not(local:shown($node))) then ""
    else if ($node/*) then string-join(local:pieces($node))
    else string($node)
  )
  return
    if (matches($text, "[&#x85;&#xA0;&#xAD;&#x1680;&#x2000;-&#x2060;&#x3000;&#xE000;-&#xF8FF;&#xFEFF;]"))
    then normalize-space(local:plain-spaces($text))
    else $text
};

(:~ Odd spaces become plain ones; marks of no width and icon glyphs go. :)
declare function local:plain-spaces($text as xs:string) as xs:string {
  translate(
    if (matches($text, "[&#xE000;-&#xF8FF;]")) then replace($text, "[&#xE000;-&#xF8FF;]", "") else $text,
    "&#x85;&#xA0;&#x1680;&#x2000;&#x2001;&#x2002;&#x2003;&#x2004;&#x2005;&#x2006;&#x2007;&#x2008;&#x2009;"
      || "&#x200A;&#x2028;&#x2029;&#x202F;&#x205F;&#x3000;&#xAD;&#x200B;&#x200E;&#x200F;&#x2060;&#xFEFF;",
    "                   "
  )
};

(:~ The visible text below a node. Blocks stand apart, and raised digits, such as cents, stay raised. :)
declare function local:pieces($parent as node()) as xs:string* {
  for $node in $parent/node()
  return
    if ($node instance of text()) then string($node)
    else if ($node/@data-xqmid-hidden) then ()
    else switch ($local:roles(local-name($node)))
      case "unread" return ()
      case "block" return (" ", local:pieces($node), " ")
      case "small" return
        if (not($node/*) and (
          if ($node/self::h:sup) then matches($node, "^\s*[0-9]+\s*$")
          else matches($node, "^[0-9]{2}$") and matches(string($node/preceding-sibling::node()[1]), "[0-9]$")
        )) then translate(normalize-space($node), "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
        else local:pieces($node)
      default return local:pieces($node)
};

(: ==================== Records and fields ==================== :)
declare variable $nothing-found := ("(^|\W|$)(no|0|zero) (\w+ )?(results?|matches|items|products|records|books|"
  || "entries|jobs|listings)(^|\W|$)|did not match|nothing (was )?found|keine "
  || "(ergebnisse|treffer|produkte)|aucun (résultat|produit)|(sin|no hay|no se "
  || "encontraron) resultados|nenhum resultado|nessun risultato|geen resultaten|"
  || "ничего не найдено|brak wyników|결과가 없|상품이 없|게시[물글]이 없|該当する.{0,12}(ありません|見つかりません)|"
  || "没有找到(相关|符合)|暂无(数据|结果)|查無|(^|\W|$)no (\w+ ){1,3}(found|available|match)|(^|\W|"
  || "$)no (data|hits)(^|\W|$)|nothing (match|to show|here)|(not|n.t) (find|match|"
  || "return) any|keine \w+ gefunden");

<library>{
  (local:usual-next(.)[local:shown(.)]/@href)[1] ! local:url(.) ! attribute next { . },
  for $record in local:unless-notice(//h:dl[@id = "catalogue"] ! local:runs(h:dt, ()), $nothing-found)
  return
    <item>{
      (
        for $node in $record/h:dt
        let $text := local:text($node)
        where $text
        return <title>{ local:href($node), $text }</title>
      )[1],
      (
        for $node in $record/h:dd/h:div[starts-with(local:text(.), "Author:")]
          /local:run-after(h:b, h:b | h:br)
        let $text := local:text($node)
        where $text
        return <author>{ $text }</author>
      )[1],
      (
        for $node in $record/h:dd/h:div[starts-with(local:text(.), "Publisher:")]
          /local:run-after(h:b, h:b | h:br)
        let $text := local:text($node)
        where $text
        return <publisher>{ $text }</publisher>
      )[1],
      (
        for $node in $record/h:dd/h:div[starts-with(local:text(.), "Year:")]/local:run-after(h:b, h:b | h:br)
        let $text := local:text($node)
        where $text
        return <year>{ local:integer($text, "1,234", "#") }</year>
      )[1],
      (
        for $node in $record/h:dd/h:div[starts-with(local:text(.), "Shelf mark:")]
          /local:run-after(h:b, h:b | h:br)
        let $text := local:text($node)
        where $text
        return <shelf-mark>{ $text }</shelf-mark>
      )[1],
      (
        for $node in $record/h:dd/h:div[starts-with(local:text(.), "Status:")]
          /local:run-after(h:b, h:b | h:br)
        let $text := local:text($node)
        where $text
        return <status>{ $text }</status>
      )[1],
      (
        for $node in $record
          ! local:as-one(local:unstruck(h:dd/h:div[starts-with(local:text(.), "Price:")]
          /local:run-after(h:b, h:b | h:br)))
        let $text := local:text($node)
        where $text
        return <price>{ local:money($text, "1,234.56", map { "$": "USD" }, "#") }</price>
      )[1],
      (
        for $node in $record/h:dd/h:div[starts-with(local:text(.), "Note:")]/local:run-after(h:b, h:b | h:br)
        let $text := local:text($node)
        where $text
        return <note>{ $text }</note>
      )[1]
    }</item>[*]
}</library>

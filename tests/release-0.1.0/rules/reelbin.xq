xquery version "3.1";
(:~ The rule for reelbin. The context item is a page's XHTML, as xqmid tidy writes it.
    General functions come first; all that is particular to the site is under "Records and fields". :)
declare namespace h = "http://www.w3.org/1999/xhtml";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";

(:~ The number of each month by its English names. :)
declare variable $local:months as map(xs:string, xs:integer) := map:merge(
  for $name at $number in
    tokenize("january february march april may june july august september october november december")
  return ($name, substring($name, 1, 3), "sept"[$number eq 9]) ! map:entry(., $number)
);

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

(:~ The number of a month, by the site's names (twelve lists, with bars between) or the English ones. :)
declare function local:month($word as xs:string, $months as xs:string) as xs:integer? {
  let $own := if (contains($months, $word)) then tokenize($months, "\|") else ()
  return head((index-of($own ! contains-token(., $word), true()), $local:months($word)))
};

(:~
 : A day in XML's spelling. Besides year, month and day, the lower-case text may hold only weekdays and such
 : words. The order, such as "d/m/yyyy", is needed where neither a month's name nor a leading year shows it.
 :)
declare function local:day(
  $text as xs:string, $order as xs:string, $months as xs:string, $words as xs:string
) as xs:string? {
  let $idle := " mon monday tue tues tuesday wed wednesday thu thur thurs thursday fri friday sat saturday "
    || "sun sunday st nd rd th of the at t " || $words || " "
  let $kept :=
    for $token in tokenize(translate($text, ".,/-–()|·@、،", "            "))
    let $letters := translate($token, "0123456789", "")
    return if (not($letters)) then $token else (
      if ($letters eq $token) then $token else tokenize(replace($token, "[0-9]+", " $0 "))
    )[local:month(., $months) or not(contains($idle, " " || . || " "))]
  (: A weekday may be spelt like a month, as "mar" is in Spanish. :)
  let $parts := if (count($kept) eq 4 and contains($idle, " " || $kept[1] || " ")) then tail($kept) else $kept
  where count($parts) eq 3
  (: M stands for a name, Y for four digits and n for one or two. :)
  let $kinds := string-join(
    for $part in $parts
    return if (translate($part, "0123456789", "")) then "M" else substring("nn?Y", string-length($part), 1)
  )
  let $roles := head((
    map { "Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "MnY": "mdy" }($kinds),
    let $fields := tokenize(translate($order, "./-", "   "))
    let $between := substring(translate($order, "ymd", ""), 1, 1)
    where $kinds eq string-join($fields ! (if (. eq "yyyy") then "Y" else if (. eq "mmm") then "M" else "n"))
    where $between eq " " or contains(translate($text, " ", ""), string-join($parts, $between))
    return string-join($fields ! substring(., 1, 1))
  ))
  where $roles
  let $year := $parts[string-length(substring-before($roles, "y")) + 1]
  let $month := $parts[string-length(substring-before($roles, "m")) + 1]
  let $day := $parts[string-length(substring-before($roles, "d")) + 1]
  (: Other years are of another calendar, or of an unknown century. :)
  where if (contains($kinds, "Y")) then $year ge "1500" and $year lt "2200" else $year lt "40"
  let $month := if (contains($kinds, "M")) then string(local:month($month, $months)) else $month
  let $date := string-join((
    "20"[string-length($year) eq 2] || $year, ($month, $day) ! substring("0" || ., string-length(.))
  ), "-")
  return $date[. castable as xs:date]
};

(:~ The offset of a zone, given as one or by a name that means the same everywhere. :)
declare function local:zone($zone as xs:string) as xs:string? {
  let $digits := translate($zone, "utcgm+-:", "")
  return
    if (contains($zone, "+") or contains($zone, "-")) then
      let $digits := "0"[string-length($digits) = (1, 3)] || $digits || "00"[string-length($digits) le 2]
      return translate($zone, "utcgm0123456789:", "")
        || substring($digits, 1, 2) || ":" || substring($digits, 3)
    else map {
      "z": "Z", "utc": "Z", "gmt": "Z", "est": "-05:00", "edt": "-04:00", "mst": "-07:00", "mdt": "-06:00",
      "pst": "-08:00", "pdt": "-07:00", "cdt": "-05:00", "cet": "+01:00", "cest": "+02:00", "jst": "+09:00",
      "kst": "+09:00"
    }($zone)
};

(:~ Sets a time such as "14h30", "14시 30분", "14.30 uhr", "2 pm" or "오후 2:30" as "14:30" or "2:30pm". :)
declare function local:colon-time($text as xs:string) as xs:string {
  let $shape := translate($text, "123456789.", "000000000")
  let $marks := ("0h", "0시", "0時", "0时", "uhr", "0am", "0 am", "0pm", "0 pm")[not(contains($text, ":"))]
  return
    if (every $mark in ("오", "午", $marks) satisfies not(contains($shape, $mark))) then $text
    else $text
      => replace("([0-9])(h|시 ?|[時时])([0-9]{2})[분分]?", "$1:$3")
      => replace(" ([0-9]{1,2})\.([0-9]{2}) ?(uhr|[ap]m)", " $1:$2 $3")
      => replace(" ([0-9]{1,2}) ?([ap]\.?m)", " $1:00$2")
      => replace("(오전|午前|上午) ?([0-9:]+)", " $2am")
      => replace("(오후|午後|下午) ?([0-9:]+)", " $2pm")
};

(:~ Cuts the time of day out of a text. Gives the rest in lower case, then the time in XML's spelling, if
    sound. :)
declare function local:clock($moment as xs:string) as xs:string+ {
  let $text := local:colon-time(lower-case($moment))
  let $front := substring-before($text, ":")
  let $back := substring-after($text, ":")
  let $width := count(("0", "00", "000")[ends-with(translate($front, "123456789", "000000000"), .)])
  (: Minutes and seconds, am or pm, the zone, the rest. :)
  let $pieces :=
    if (not($width = (1, 2))) then ()
    else if (translate($back, "123456789", "000000000") = ("00", "00:00")) then ($back, "", "", "")
    else tokenize(replace(
      $back,
      "^([0-9]{2}(:[0-9]{2}[.0-9]{0,10}|))( ?[ap]\.?m\.?|)"
        || "( ?(utc|gmt|)[+\-][0-9:]+| ?(z|utc|gmt|[ecmp][sd]t|ces?t|[jkbi]st|[ecmp]t)|)([ ,)]|$)",
      "$1&#9;$3&#9;$4&#9;"
    ), "&#9;")
  return
    if (count($pieces) ne 4) then $text
    else
      let $before := substring($front, 1, string-length($front) - $width)
      let $hour := xs:integer(substring($front, string-length($before) + 1)[. castable as xs:integer])
      let $half := translate($pieces[2], " .m", "")
      let $zone := normalize-space($pieces[3])
      let $hours := if ($half eq "p") then $hour mod 12 + 12 else if ($half) then $hour mod 12 else $hour
      let $seconds := contains($pieces[1], ":")
      let $time := "0"[$hours lt 10] || $hours || ":" || $pieces[1] || ":00"[not($seconds)]
        || $zone[.] ! local:zone(.)
      (: "10:00-12:00" is a span of time, not a time with its zone. :)
      let $span := starts-with($zone, "-")
        and not($seconds or ends-with($before, "t") or matches($zone, "[0-9]{3}"))
      return (
        $before || " " || $pieces[4],
        $time[$hour lt 24 and ($hour le 12 or $half ne "a") and not($span)][. castable as xs:time]
      )
};

(:~ Reads a date. A time beside it stays in the text. :)
declare function local:date(
  $text as xs:string, $order as xs:string, $months as xs:string, $words as xs:string, $forms as xs:string+
) as node()+ {
  local:typed($text, head(
    local:within($text, $forms) ! local:day(head(local:clock(.)), $order, $months, $words)
  ))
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

<reelbin>{
  (local:usual-next(.)[local:shown(.)]/@href)[1] ! local:url(.) ! attribute next { . },
  for $record in local:unless-notice(/h:html/h:body/h:table/h:tbody/h:tr, $nothing-found)
  return
    <item>{
      (
        for $node in $record/h:td[1]
        let $text := local:text($node)
        where $text
        return <title>{ $text }</title>
      )[1],
      (
        for $node in $record/h:td[2]
        let $text := local:text($node)
        where $text
        return <director>{ $text }</director>
      )[1],
      (
        for $node in $record/h:td[3]
        let $text := local:text($node)
        where $text
        return <genre>{ $text }</genre>
      )[1],
      (
        for $node in $record/h:td[4]
        let $text := local:text($node)
        where $text
        return <runtime>{ local:integer($text, "1,234", "# min") }</runtime>
      )[1],
      (
        for $node in $record/h:td[5]
        let $text := local:text($node)
        where $text
        return <rating>{ $text }</rating>
      )[1],
      (
        for $node in $record/h:td[6]
        let $text := local:text($node)
        where $text
        return <opens>{ local:date($text, "", "", "", "#") }</opens>
      )[1]
    }</item>[*]
}</reelbin>

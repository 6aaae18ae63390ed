xquery version "3.1";
(:~ The rule for moved. The context item is a page's XHTML, as xqmid tidy writes it.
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

(:~ Reads a number that has the example's grouping and decimal mark. :)
declare function local:decimal($text as xs:string, $example as xs:string, $forms as xs:string+) as node()+ {
  let $group := substring($example, 2, 1)
  let $mark := substring($example, 6, 1)
  return local:typed($text, head(local:within($text, $forms) ! local:numeral(., $group, $mark)))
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

(:~ Where the node, a link around it, or the first link in it leads. :)
declare function local:href($node as node()) as attribute()? {
  ($node/ancestor-or-self::*[@href][self::h:a or self::h:run][1], $node//h:a[@href][local:shown(.)])[1]
    ! local:url(@href) ! attribute href { . }
};

(:~ An image's URL. A lazy image keeps the real one aside and a placeholder in @src. :)
declare function local:image($image as element()) as xs:string? {
  let $lazy := $image/@*[starts-with(name(), "data-")][name() = (
    "data-src", "data-original", "data-lazy-src", "data-lazy", "data-original-src", "data-echo",
    "data-lazyload", "data-ks-lazyload", "data-ks-lazyload-custom", "data-bg", "data-background-image"
  )]
  where local:shown($image)
  return head((
    $lazy,
    ($image/@data-srcset | $image/@data-lazy-srcset) ! local:first-source(.),
    $image/@src[not(local:is-placeholder(.))],
    $image/@srcset ! local:first-source(.),
    $image/@style[contains(., "url(")]
      ! translate(substring-before(substring-after(., "url("), ")"), "'""", "")
  ) ! local:url(.))
};

(:~ The first link of a srcset. :)
declare function local:first-source($set as xs:string) as xs:string? {
  head(tokenize($set)) ! (if (ends-with(., ",")) then substring(., 1, string-length() - 1) else .)
};

(:~ Whether an image's file is named like one that only holds a place. :)
declare function local:is-placeholder($source as xs:string) as xs:boolean {
  let $lower := lower-case($source)
  return not(ends-with($source, ".jpg"))
    and (some $type in (".gif", ".png", ".svg") satisfies contains($lower, $type))
    and (some $step in tokenize($lower, "/")
      satisfies matches($step, "^(blank|spacer|pixel|transparent|loading|lazy|1x1).*\.(gif|png|svg)"))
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

<moved>{
  (local:onward(//h:ul[contains-token(@class, "pagination")]
    //h:a[normalize-space() = "Next ›"])[local:shown(.)]/@href)[1] ! local:url(.) ! attribute next { . },
  for $record in local:unless-notice(//h:div[contains-token(@class, "shelf")]
    /h:article[contains-token(@class, "product-card")]
    [not(tokenize(@class) = ("ad", "advert", "advertisement", "sponsored"))], $nothing-found)
  return
    <item>{
      $record/@data-sku[1] ! attribute sku { . },
      (
        for $node in $record//h:img[contains-token(@class, "lazyload")]
        let $text := local:image($node)
        where $text
        return <image>{ $text }</image>
      )[1],
      (
        for $node in $record ! local:as-one(h:span[contains-token(@class, "badge")])
        let $text := local:text($node)
        where $text
        return <badge>{ $text }</badge>
      )[1],
      (
        for $node in $record/h:h3[contains-token(@class, "card-name")]
        let $text := local:text($node)
        where $text
        return <title>{ local:href($node), $text }</title>
      )[1],
      (
        for $node in $record//h:a[contains-token(@class, "author")]
        let $text := local:text($node)
        where $text
        return <author>{ local:href($node), $text }</author>
      ),
      (
        for $node in $record ! local:as-one(.//h:span[contains-token(@class, "format")])
        let $text := local:text($node)
        where $text
        return <format>{ $text }</format>
      )[1],
      (
        for $node in $record ! local:as-one(.//h:span[contains-token(@class, "published")])
        let $text := local:text($node)
        where $text
        return <published>{ local:date($text, "", "", "", "#") }</published>
      )[1],
      (
        for $node in $record ! local:as-one(.//h:span[contains-token(@class, "rating")])
        let $text := local:text($node)
        where $text
        return <rating>{ local:decimal($text, "1,234.56", "#") }</rating>
      )[1],
      (
        for $node in $record ! local:as-one(.//h:span[contains-token(@class, "reviews")])
        let $text := local:text($node)
        where $text
        return <reviews>{ local:integer($text, "1,234", "(# reviews)") }</reviews>
      )[1],
      (
        for $node in $record ! local:as-one(local:unstruck(.//h:span[contains-token(@class, "amount")]))
        let $text := local:text($node)
        where $text
        return <price>{ local:money($text, "1,234.56", map { "$": "USD" }, "#") }</price>
      )[1],
      (
        for $node in $record ! local:as-one(.//h:del[contains-token(@class, "list-price")])
        let $text := local:text($node)
        where $text
        return <old-price>{ local:money($text, "1,234.56", map { "$": "USD" }, "#") }</old-price>
      )[1]
    }</item>[*]
}</moved>

xquery version "3.1";
(:~ The rule for news. The context item is a page's XHTML, as xqmid tidy writes it. :)
declare namespace h = "http://www.w3.org/1999/xhtml";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";

declare function local:page($page as document-node()) as element() {
  <news>{
    local:url((local:usual-next($page)[local:shown(.)]/@href)[1]) ! attribute next { . },
    for $record in local:unless-notice($page//h:div[local:class(., "stories")] ! local:runs(h:a, h:h2), local:no-results())
    let $item := <item>{
      local:linked($record/h:a)[1] ! <title>{ ?href, ?text }</title>,                                 (: Ferry timetable to change after har… :)
      local:texts(local:as-one($record/h:small))[1] ! <date>{ local:date(., "", "", "", "#") }</date>,  (: 21 March 2025 :)
      local:texts(local:as-one($record/h:i))[1] ! <name>{ . }</name>,                                 (: Vic Byline :)
      local:texts(local:without($record, $record/h:a | $record/h:small | $record/h:i)/(if
          (count(local:divided(., "br")) = 2) then local:divided(., "br")[2] else
          local:divided(., "br")[string-length(local:text(.)) > 29]))[1] ! <description>{ . }</description>  (: Morning crossings will leave twenty… :)
    }</item>
    where $item/*
    let $other := local:unread($record, $item, ())?text
    return if ($other[1]) then <item>{ $item/(@*, *), $other ! <other>{ . }</other> }</item> else $item
  }</news>
};
declare function local:no-results() as xs:string { "\W(no|0|zero) (\w+ )?(results?|matches|items|products|records|books|entries|jobs|listings)\W|did not match|" ||
  "nothing (was )?found|\Wno (\w+ ){1,3}(found|available|match)|\Wno (data|hits)\W|nothing (match|to show|here)|(not|" ||
  "n.t) (find|match|return) any|keine \w+ gefunden" };

(: Helpers. :)
declare variable $local:months as map(xs:string, xs:integer) := map:merge(  (: The number of each month by its English names. :)
  for $name at $number in
    tokenize("january february march april may june july august september october november december")
  return ($name, substring($name, 1, 3), "sept"[$number eq 9]) ! map:entry(., $number)
);
declare variable $local:base as xs:string := string(/*/@xml:base);  (: What the page's links are relative to. :)
declare variable $local:folder := local:valid-url(replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/");  (: Up to its last slash. :)
declare variable $local:origin := replace($local:folder, "^([^:/]+:(//[^/]*)?)?.+", "$1");  (: Its scheme and host. :)
declare variable $local:roles := map:merge((tokenize("sup span small") ! map:entry(., "small"),  (: What each element does to its text. :)
  tokenize("script style template noscript svg iframe object video audio canvas select textarea datalist title rp rt
    noembed noframes") ! map:entry(., "unread"),
  tokenize("address article aside blockquote br button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody
    td tfoot th thead tr ul") ! map:entry(., "block")));
declare function local:typed($text as xs:string, $value as xs:string?) as node()+ {  (: The content of a typed element: the value, or nil if there is none, and what the page showed. :)
  if (exists($value))
  then (attribute text { $text }, text { $value })
  else (attribute xsi:nil { "true" }, attribute text { $text })
};
declare function local:within($text as xs:string, $forms as xs:string+) as xs:string* {  (: What stands in the place of "#", in ASCII digits, for each form that the text has: 12 for "12 votes". :)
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
declare function local:month($word as xs:string, $months as xs:string) as xs:integer? {  (: The number of a month, by the site's names (twelve lists, with bars between) or the English ones. :)
  let $own := if (contains($months, $word)) then tokenize($months, "\|") else ()
  return head((index-of($own ! contains-token(., $word), true()), $local:months($word)))
};
declare function local:day(  (: A day in XML's spelling. :)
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
declare function local:zone($zone as xs:string) as xs:string? {  (: The offset of a zone, given as one or by a name that means the same everywhere. :)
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
declare function local:colon-time($text as xs:string) as xs:string {  (: Sets a time such as "14h30", "14시 30분", "14.30 uhr", "2 pm" or "오후 2:30" as "14:30" or "2:30pm". :)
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
declare function local:clock($moment as xs:string) as xs:string+ {  (: Cuts the time of day out of a text. :)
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
declare function local:date(  (: Reads a date. :)
  $text as xs:string, $order as xs:string, $months as xs:string, $words as xs:string, $forms as xs:string+
) as node()+ {
  local:typed($text, head(
    local:within($text, $forms) ! local:day(head(local:clock(.)), $order, $months, $words)
  ))
};
declare function local:url($link as xs:string?) as xs:string? {  (: A link as a browser resolves it. :)
  let $is-odd := matches($link, "[\s\\\[\]]") or contains($link, "/.") or contains(substring-after($link, "#"), "#")
    or (contains($link, "%") and matches($link, "%.?([^0-9a-fA-F]|$)"))
  let $link := if (not($is-odd)) then $link else replace(translate($link, "&#9;&#10;&#13;", ""), "^ +| +$", "")
    ! (translate(replace(., "[?#].*", ""), "\", "/") || replace("^" || ., "^[^?#]+", ""))
  let $first := substring($link, 1, 1), $scheme := lower-case(substring-before($link, ":"))
  where $first and not($link eq "#" or $scheme = ("javascript", "vbscript", "data", "blob", "about"))
  let $start := if (not($local:base) or $scheme eq "https" or ($scheme and matches($scheme, "^[a-z][a-z0-9+.\-]*$"))) then ""
    else if ($first eq "/") then (if (starts-with($link, "//")) then substring-before($local:base, "//") else $local:origin)
    else if ($first = ("#", "?")) then replace($local:base, "[#" || $first || "].*", "") else $local:folder
  let $host := substring-before(substring-after($link, "//"), "/")[$start or starts-with($link, $scheme || "://") and $scheme = ("https", "http")]
  return if ($is-odd or $first = (".", "#", "?") or not(contains($start, "/") or $host[.][not(matches(., "[:@%]"))]))
    then local:valid-url($start || $link) else $start || $link
};
declare function local:valid-url($url as xs:string) as xs:string? {  (: Without dot segments, and escaped for xs:anyURI. :)
  let $parts := tokenize(replace("^" || $url, "^\^(([a-zA-Z][a-zA-Z0-9+.\-]*:)?(//[^/?#]*)?)([^?#]*)([^#]*#?)", "$1&#9;$4&#9;$5&#9;"), "&#9;")
  let $path := if (not(starts-with($parts[2], "/"))) then replace($parts[2], ":", if ($parts[1]) then ":" else "%3A")
    else string-join(fold-left(tail(tokenize(replace($parts[2], "/\.\.?$", "$0/"), "/")), (), function($kept, $step) {
      if ($step = "..") then $kept[position() < last()] else ($kept, $step[. != "."] ! ("/" || .)) }))
  where matches($parts[1], "^([^/]*|[^/]*//([^@%\[\] ]*@)?([^:@%\[\] ]*|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)$")
  return $parts[1] || ($path || $parts[3] || replace($parts[4], "#", "%23")) => replace("%([0-9a-fA-F]{2})", "&#9;$1")
    => replace("%", "%25") => translate("&#9;", "%") => replace(" ", "%20") => replace("\[", "%5B") => replace("\]", "%5D")
};
declare function local:href($node as node()) as attribute()? {  (: Where the node, or a link around or in it, leads. :)
  ($node/ancestor-or-self::*[@href][self::h:a or self::h:run][1], $node//h:a[@href][local:shown(.)])[1]
    ! local:url(@href) ! attribute href { . }
};
declare function local:linked($nodes as node()*) as map(*)* {  (: The text and link of each node that has text. :)
  for $node in $nodes return local:text($node)[.] ! map { "text": ., "href": local:href($node) }
};
declare function local:onward($links as element()*) as element()* {  (: The links that lead to another page. :)
  $links[not((., ..)[@disabled or @aria-disabled = "true" or matches(@class, "disabled(\s|$)", "i")])]
    [matches(@href, "^\s*[^#\s]") and not(matches(@href, "^\s*(javascript|mailto|tel):", "i"))]
    [local:url(@href) ! replace(., "#.*", "") != replace($local:base, "#.*", "")]
};
declare function local:says-next($link as element()) as xs:boolean {  (: Whether the link's words, arrow or class mean "next". :)
  some $label in ($link, $link/(@title, @aria-label, .//h:img/@alt), tokenize($link/@class))
  satisfies matches(normalize-space(translate($label, "&#xA0;", " ")),
    "^(next( page)?|older( posts)?|다음|下一[页頁]|次へ|weiter|suivante?|siguiente|próxima|далее|[›>→])[ ›>→»]*$", "i")
};
declare function local:usual-next($page as node()) as element()* {  (: The next page's link where sites usually put it. :)
  let $pagers := $page//@class[contains(., "pag") or contains(., "Pag")][matches(lower-case(.), "pag(in|er|enav)")]
    /..[string-length(normalize-space()) < 300]
  let $current := $pagers//text()[translate(., "[]|", "") castable as xs:integer][not(local:onward(ancestor::h:a[1]))
    or (.., ../..)[@aria-current != "false" or matches(@class, "current|(^|[^n])active|selected|(^|\s)on(\s|$)", "i")]]
  return local:onward(($page//@rel[contains-token(., "next")]/(parent::h:link, parent::h:a),
    $pagers//h:a[number(translate(., "[]", "")) = $current ! (number(translate(., "[]|", "")) + 1)],
    ($pagers//h:a, $page//h:a[contains(@href, "page")])[local:says-next(.)]))
};
declare function local:has-words($text as xs:string) as xs:boolean { matches($text, "[\p{L}\p{N}]") };
declare function local:run($parent as node(), $nodes as node()*) as element() {  (: An element that holds copies of some of a parent's nodes, and the link around them. :)
  <h:run>{ $parent/ancestor-or-self::*[@href][1]/@href, $nodes }</h:run>
};
declare function local:as-one($nodes as node()*) as node()? {  (: The node; or, where a record has several in the place of one, an element that holds them all. :)
  if (empty($nodes[2])) then $nodes else
    (: Where some have no class and some have, the latter are something else. :)
    let $nodes := if ($nodes[not(@class)]) then $nodes[not(@class)] else $nodes
    let $texts := $nodes ! local:text(.)
    let $different := for $text in distinct-values($texts[.]) return $nodes[index-of($texts, $text)[1]]
    return <h:run>{ head($different), tail($different) ! (text { if (self::h:p) then " " else ", " }, .) }</h:run>
};
declare function local:runs($starts as element()*, $ends as element()*) as element()* {  (: An element for each start and the siblings that follow it, up to the next start or an end. :)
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
declare function local:divided($parent as node(), $separator as xs:string) as element()* {  (: An element for each stretch of text between separators: "hr", "br", or "gap" for an empty line. :)
  <h:runs>{
    for tumbling window $run in $parent[local:shown(.)]/node()
      start when true()
      end $last when not($last/@data-xqmid-hidden) and (
        if ($separator = "gap") then
          $last/self::h:br/preceding-sibling::node()[self::* or matches(., "[^\s&#xA0;]")][1]/self::h:br
        else local-name($last) = $separator
      )
    return local:run($parent, $run)
  }</h:runs>/*[local:text(.)]
};
declare function local:without($parent as node(), $parts as node()*) as element()? {  (: An element for all but some of the children. :)
  $parent[local:shown(.)] ! local:run(., node() ! (if (. intersect $parts) then text { " " } else .))[local:has-words(.)]
};
declare function local:class($node as node(), $name as xs:string) as xs:boolean { contains-token($node/@class, $name) };
declare function local:texts($nodes as item()*) as xs:string* { $nodes ! local:text(.)[.] };
declare function local:shown($node as node()) as xs:boolean {  (: Whether a reader can see the node. :)
  not($node[ancestor-or-self::*[@data-xqmid-hidden] or ancestor-or-self::h:noscript or ancestor-or-self::h:template])
};
declare function local:text($node as item()) as xs:string {  (: The node's visible text, on one line. :)
  let $text := if (not($node instance of node())) then string($node) else if (not(local:shown($node))) then ""
    else if ($node/*) then string-join(local:pieces($node)) else string($node)
  return normalize-space(
    if (not(matches($text, "[&#x85;&#xA0;&#xAD;&#x1680;&#x2000;-&#x2060;&#x3000;&#xE000;-&#xFEFF;]"))) then $text
    else replace($text, "[&#xAD;&#x200B;&#x200E;&#x200F;&#x2060;&#xE000;-&#xF8FF;&#xFEFF;]", "")
      => replace("[&#x85;&#xA0;&#x1680;&#x2000;-&#x200A;&#x2028;&#x2029;&#x202F;&#x205F;&#x3000;]", " "))
};
declare function local:pieces($parent as node()) as xs:string* {  (: Blocks stand apart, and raised digits stay raised. :)
  for $node in $parent/node()[not(@data-xqmid-hidden)]
  return if ($node instance of text()) then string($node) else switch ($local:roles(local-name($node)))
    case "unread" return ()
    case "block" return (" ", local:pieces($node), " ")
    case "small" return if ($node/* or not(if ($node/self::h:sup) then matches($node, "^\s*[0-9]+\s*$") else
        string-length($node) eq 2 and matches($node/preceding-sibling::node()[1] || $node, "[0-9]{3}$")))
      then local:pieces($node) else translate(normalize-space($node), "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    default return local:pieces($node)
};
declare function local:unread($record as node(), $item as element(), $known as xs:string*) as map(*)* {  (: Visible texts that no field holds. `$known` has captions, and places such as "<span.tools>", which end in "+" where fields take part of the text. :)
  let $values := $item/descendant::* ! string(head((@text, text()))), $nodes := $record//text()[normalize-space()]
  let $bare := translate(?, "⁰¹²³⁴⁵⁶⁷⁸⁹, &#9;&#10;&#13;&#xA0;", "0123456789"), $read := $bare(string-join($values, "¦"))
  for $node at $at in $nodes let $text := normalize-space($node) where not($text = $values or $text = $known)
  let $place := "<" || local-name($node/..) || "." || translate(tokenize($node/ancestor::*[@class][1]/@class)[1], "0123456789", "")
  where not($place || ">" = $known or (some $stretch in ($text[string-length() gt 12], $nodes[$at - 1] ! (. || $text),
    $nodes[$at + 1] ! ($text || .)) satisfies contains($read, $bare($stretch))))
  for $text in local:text($node)[.][not($node/ancestor::*[$local:roles(local-name()) = "unread"])]
  let $rest := normalize-space(fold-right(sort($values[.][contains($text, .)], (), string-length#1), $text,
    function($value, $left) { substring-before($left || $value, $value) || " " || substring-after($left, $value) }))
  let $place := $place || "+"[$rest ne $text] || ">"
  where not(($place, $rest, $rest || "s") = $known) and matches($rest, "[\p{L}\p{N}\p{So}]")
  return map { "text": $text, "rest": $rest, "place": $place }
};
declare function local:unless-notice($records as node()*, $words as xs:string) as node()* {  (: The records, unless the only one is a notice that nothing was found. :)
  if ($records[2]) then $records else $records[.//h:img[@alt != ""] or string-length(normalize-space()) > 250
    or not(matches(" " || normalize-space(string-join(.//text()[not(ancestor::h:a)], " ")) || " ", $words, "i"))]
};

local:page(.)

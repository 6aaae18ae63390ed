xquery version "3.1";
(:~ The rule for library. The context item is a page's XHTML, as xqmid tidy writes it. :)
declare namespace h = "http://www.w3.org/1999/xhtml";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";

declare function local:page($page as document-node()) as element() {
  <library>{
    local:url((local:usual-next($page)[local:shown(.)]/@href)[1]) ! attribute next { . },
    for $record in local:unless-notice($page//h:dl[@id = "catalogue"] !
        local:runs(local:starts(h:dt, h:dd[starts-with(local:text(.), "Author:")]), ()), local:no-results())
    let $item := <item>{
      local:linked($record/h:dt)[1] ! <title>{ ?href, ?text }</title>,                                (: An atlas of vanished ferries :)
      local:texts($record/h:dd/h:div[starts-with(local:text(.), "Author:")]
          /local:run-after(h:b[starts-with(local:text(.), "Author:")], h:b | h:br))[1] ! <author>{ . }</author>,  (: Kit Makebelieve :)
      local:texts($record/h:dd/h:div[starts-with(local:text(.), "Publisher:")]
          /local:run-after(h:b[starts-with(local:text(.), "Publisher:")], h:b | h:br))[1] ! <publisher>{ . }</publisher>,  (: Harbour Mock Press :)
      local:texts($record/h:dd/h:div[starts-with(local:text(.), "Year:")]
          /local:run-after(h:b[starts-with(local:text(.), "Year:")], h:b | h:br))[1] ! <year>{ local:integer(.) }</year>,  (: 2024 :)
      local:texts($record/h:dd/h:div[starts-with(local:text(.), "Shelf mark:")]
          /local:run-after(h:b[starts-with(local:text(.), "Shelf mark:")], h:b | h:br))[1] ! <shelf-mark>{ . }</shelf-mark>,  (: 912 MAK :)
      local:texts($record/h:dd/h:div[starts-with(local:text(.), "Statu")]
          /local:run-after(h:b[starts-with(local:text(.), "Statu")], h:b | h:br))[1] ! <status>{ . }</status>,  (: Reference only :)
      local:texts($record/h:dd/h:div[starts-with(local:text(.), "Price:")]
          /local:run-after(h:b[starts-with(local:text(.), "Price:")], h:b | h:br))[1] ! <price>{ local:money(.) }</price>,  (: $310.00 :)
      local:texts($record/h:dd/h:div[starts-with(local:text(.), "Note:")]
          /local:run-after(h:b[starts-with(local:text(.), "Note:")], h:b | h:br))[1] ! <note>{ . }</note>  (: Includes a folded map. :)
    }</item>
    where $item/*
    let $other := local:unread($record, $item, ("Author:", "Publisher:", "Year:", "Shelf mark:", "Status:", "Price:", "Note:"))?text
    return if ($other[1]) then <item>{ $item/(@*, *), $other ! <other>{ . }</other> }</item> else $item
  }</library>
};
declare function local:no-results() as xs:string { "\W(no|0|zero) (\w+ )?(results?|matches|items|products|records|books|entries|jobs|listings)\W|did not match|" ||
  "nothing (was )?found|\Wno (\w+ ){1,3}(found|available|match)|\Wno (data|hits)\W|nothing (match|to show|here)|(not|" ||
  "n.t) (find|match|return) any|keine \w+ gefunden" };

(: Helpers. :)
declare function local:integer($text as xs:string) as item()+ {  (: Reads such as 2024 :)
  if (translate($text, "123456789", "000000000") = ("0", "00", "000", "0000") and ($text ge "1" or $text eq "0"))
  then (attribute text { $text }, $text)
  else local:typed($text, local:number(tokenize(replace($text[string-length() le 80],
    "^\+?([\-−–]?)((?:0|[1-9][0-9]{0,2}(?:,?[0-9]{3}){0,5})(?:\.[0-9]+)?) ?(?:[*†])?$", "$1$2&#9;&#9;#"), "&#9;"),
    map { "marks": ("−–,", "--"), "whole": true() }))
};
declare function local:money($text as xs:string) as item()+ {  (: Reads such as $310.00 :)
  if (translate($text, "123456789", "000000000") = ("$0.00", "$00.00", "$000.00"))
  then (attribute currency { "USD" }, attribute text { $text }, translate($text, "$", ""))
  else local:typed($text, local:number(tokenize(replace($text[string-length() le 80],
    "^(?:[Ff]rom|[Nn]ow)? ?\+?([\-−–]?)(?:(\$|€|£|US\$|USD) ?([\-−]?))?((?:0|[1-9][0-9]{0,2}(?:,?[0-9]{3}){0,5})(?:\.[0-9]{1,2})?)(?: ?(K|k|M))?(?: ?(USD))? ?(?:[*+~]|\(?[\-−–][0-9]+ ?%\)?|each|ea|OBO|net|(?:inc|ex)l?c?l?\.? .*|(?:/|per ).*)?$", "$1$3$4&#9;$5&#9;$2#$6"), "&#9;"),
    map { "marks": ("−–,", "--"), "factors": map { "K": 1000, "k": 1000, "M": 1000000 },
    "signs": map { "$#": "USD", "€#": "EUR", "£#": "GBP", "US$#": "USD", "USD#": "USD", "#USD": "USD", "$#USD": "USD" } }))
};
declare variable $local:base as xs:string := string(/*/@xml:base);  (: What the page's links are relative to. :)
declare variable $local:prefixes := replace($local:base, "[?#].*", "") ! map {  (: What goes before a relative link, by how the link starts. :)
  "//": substring-before(., "//"), "/": replace("^" || ., "^\^([^:/]+:(//[^/]*)?)?.*", "$1"), "?": .,
  "#": replace($local:base, "#.*", ""), "": replace(., "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/"[$local:base] };
declare variable $local:roles := map:merge((tokenize("sup span small") ! map:entry(., "small"),  (: What each element does to its text. :)
  tokenize("script style template noscript svg iframe object video audio canvas select textarea datalist title rp rt
    noembed noframes") ! map:entry(., "unread"),
  tokenize("address article aside blockquote br button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody
    td tfoot th thead tr ul string number boolean") ! map:entry(., "block")));
declare function local:typed($text as xs:string, $read as item()*) as item()+ {  (: An element's content: attributes and a value, or else nil, with the page's text. :)
  if (empty($read)) then attribute xsi:nil { "true" } else $read[position() lt last()],
  attribute text { $text }, $read[last()]
};
declare function local:number($part as xs:string*, $spelling as map(*)) as item()* {  (: Attributes and a value, from digits, a unit or scaling word, and a currency's sign. :)
  for $number in translate($part[1], $spelling?marks[1], $spelling?marks[2])[$part[3]][string-length() le 19][. castable as xs:decimal]
  let $factor := $spelling?factors?($part[2]), $currency := $spelling?signs?($part[3]), $unit := $spelling?unit
  let $exact := if ($factor ne 1) then string(round(xs:decimal($number) * $factor, 6)) else $number
  let $value := if ($unit and $spelling?whole) then string(round(xs:decimal($exact))) else $exact
  where (exists($currency) or empty($spelling?signs)) and ($factor or not($unit)) and ($value castable as xs:integer or not($spelling?whole))
  return ($currency[.] ! attribute currency { . }, $unit ! attribute unit { . },
    attribute approximate { "true" }[if ($unit) then $part[2] = $spelling?rounded or ($spelling?whole and number($value) ne number($exact))
      else exists($factor)], $value)
};
declare function local:absolute($link as xs:string?) as xs:string {  (: The link with what the base lends it. :)
  (if (contains($link, ":") and matches($link, "^[a-zA-Z][a-zA-Z0-9+.\-]*:")) then ""
    else head((2, 1, 0) ! $local:prefixes?(substring($link, 1, .)))) || $link
};
declare function local:url($link as xs:string?) as xs:string? {  (: A link as a browser resolves it. :)
  let $url := local:absolute($link), $host := substring-before(substring-after($link, "//") || "/", "/")
  return if (not($link) or $link eq "#" or starts-with($link, "data:")) then () else if (starts-with($url, "http")
    and not(matches($url, "[ \\\[\]\t\n\r]") or contains(substring-after($url, "#"), "#") or matches($host, "[:@%]") or contains($url, "/.")
    or contains($url, "%") and matches($url, "%.?([^0-9a-fA-F]|$)"))) then $url else local:resolve($link)
};
declare function local:resolve($link as xs:string?) as xs:string? {  (: The same for any link, escaped for xs:anyURI. :)
  let $link := replace(translate($link, "&#9;&#10;&#13;", ""), "^ +| +$", ""), $path := replace($link, "[?#].*", "")
  where not($link = ("", "#") or lower-case(substring-before($link, ":")) = ("javascript", "vbscript", "data", "blob", "about"))
  let $url := local:absolute(translate($path, "\", "/") || substring($link, string-length($path) + 1))
  let $part := tokenize(replace("^" || $url, "^\^(([a-zA-Z][a-zA-Z0-9+.\-]*:)?(//[^/?#]*)?)([^?#]*)([^#]*#?)", "$1&#9;$4&#9;$5&#9;"), "&#9;")
  let $path := if (not($part[1] or starts-with($part[2], "/"))) then replace($part[2], ":", "%3A")
    else if (not(starts-with($part[2], "/") and contains($part[2], "/."))) then $part[2]
    else string-join(fold-left(tail(tokenize(replace($part[2], "/\.\.?$", "$0/"), "/")), (), function($kept, $step) {
      if ($step = "..") then $kept[position() < last()] else ($kept, $step[. != "."] ! ("/" || .)) }))
  where matches($part[1], "^([^/]*|[^/]*//([^@%\[\] ]*@)?([^:@%\[\] ]*|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)$")
  return $part[1] || ($path || $part[3] || replace($part[4], "#", "%23")) => replace("%([0-9a-fA-F]{2})", "&#9;$1")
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
declare function local:starts($firsts as element()*, $seconds as element()*) as element()* {  (: The first elements of records, and the second ones of records that lack their first. :)
  $firsts | ($seconds except $firsts/following-sibling::*[local:shown(.)][not($local:roles(local-name()) = "unread")][1])
};
declare function local:run-after($anchors as node()*, $stops as node()*) as element()* {  (: An element for what follows each anchor, up to the next of some siblings. :)
  <h:runs>{
    for $anchor in $anchors[local:shown(.)]
    let $stop := $stops[. >> $anchor][local:shown(.)][1]
    return local:run($anchor/.., $anchor/following-sibling::node()[not($stop) or . << $stop])
  }</h:runs>/*[local:has-words(.)]
};
declare function local:texts($nodes as item()*) as xs:string* { $nodes ! local:text(.)[.] };
declare function local:shown($node as node()) as xs:boolean {  (: Whether a reader can see the node. :)
  not($node[ancestor-or-self::*[@data-xqmid-hidden] or ancestor-or-self::h:noscript or ancestor-or-self::h:template])
};
declare function local:text($node as item()) as xs:string {  (: The node's visible text, on one line. :)
  let $text := if (not($node instance of node())) then string($node) else if (not(local:shown($node))) then ""
    else if ($node/*) then string-join(local:pieces($node)) else string($node)
  return normalize-space(
    if (not(matches($text, "[&#x85;&#xA0;&#xAD;&#x1680;&#x2000;-&#x200F;&#x2028;-&#x202F;&#x205F;&#x2060;&#x3000;&#xE000;-&#xFEFF;]"))) then $text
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
declare function local:bare($text as xs:string) { translate($text, "⁰¹²³⁴⁵⁶⁷⁸⁹, &#9;&#10;&#13;&#xA0;", "0123456789") };
declare function local:unread($record as node()?, $item as element(), $known as xs:string*) as map(*)* {  (: Visible texts that no field holds. :)
  let $values := $item/descendant::* ! string(if (@text) then @text else .), $nodes := $record//text()[normalize-space()]
  let $whole := map:merge($values ! map:entry(., true())), $read := local:bare(string-join($values, "¦"))
  for $node at $at in $nodes let $text := normalize-space($node)
  return if ($whole($text) or $text = $known or not(local:shown($node) and matches($text, "[\p{L}\p{N}\p{So}]"))) then () else
    let $place := "<" || local-name($node/..) || "." || translate(tokenize($node/ancestor::*[@class][1]/@class)[1], "0123456789", "")
    return if ($place || ">" = $known or (some $stretch in ($text[string-length() gt 12], $nodes[$at - 1] ! (. || $text),
      $nodes[$at + 1] ! ($text || .), subsequence($nodes, $at - 4, 4)[local:shown(.)][last()] ! (. || $text))
      satisfies contains($read, local:bare($stretch)))) then () else
    for $text in local:text($node)[.]
    let $held := $values[.][contains($text, .)], $place := $place || "+"[$held[1]] || ">"
    where not($place = $known or $node/ancestor::*[$local:roles(local-name()) = "unread"])
    let $rest := normalize-space(fold-right(sort($held, (), string-length#1), $text,
      function($value, $left) { substring-before($left || $value, $value) || " " || substring-after($left, $value) }))
    where not(($rest, $rest || "s") = $known) and matches($rest, "[\p{L}\p{N}\p{So}]")
    return map { "text": $text, "rest": $rest, "place": $place }
};
declare function local:unless-notice($records as node()*, $words as xs:string) as node()* {  (: The records, unless the only one is a notice that nothing was found. :)
  if ($records[2]) then $records else $records[.//h:img[@alt != ""] or string-length(normalize-space()) > 250
    or not(matches(" " || normalize-space(string-join(.//text()[not(ancestor::h:a)], " ")) || " ", $words, "i"))]
};

local:page(.)

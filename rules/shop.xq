xquery version "3.1";
(:~ The rule for shop. The context item is a page's XHTML, as xqmid tidy writes it. :)
declare namespace h = "http://www.w3.org/1999/xhtml";
declare namespace map = "http://www.w3.org/2005/xpath-functions/map";

declare function local:page($page as document-node()) as element() {
  <shop>{
    local:url((local:onward($page//h:ul[local:class(., "pagination")]
        //h:a[normalize-space() = "Next ›"])[local:shown(.)]/@href)[1]) ! attribute next { . },
    for $record in local:unless-notice($page//h:div[local:class(., "product-grid")]/h:article[local:class(., "product-card")]
        [not(tokenize(@class) = ("ad", "advert", "advertisement"))], local:no-results())
    let $item := <item>{
      ($record/@data-sku)[1] ! attribute sku { . },
      local:images($record//h:img[local:class(., "lazyload")])[1] ! <image>{ . }</image>,             (: 101.jpg :)
      local:texts($record/h:span[local:class(., "badge")])[1] ! <badge>{ . }</badge>,                 (: Sale :)
      local:linked($record/h:h3[local:class(., "product-card__title")])[1] ! <title>{ ?href, ?text }</title>,  (: The Lighthouse Keeper's Ledger :)
      local:linked($record//h:a[local:class(., "author")]) ! <author>{ ?href, ?text }</author>,       (: Ann Example :)
      local:texts($record//h:span[local:class(., "format")])[1] ! <type>{ . }</type>,                 (: Paperback :)
      local:texts($record//h:span[local:class(., "published")])[1] ! <date>{ local:date(.) }</date>,  (: 4 March 2021 :)
      local:texts($record//h:span[local:class(., "rating")])[1] ! <rating>{ local:decimal(.) }</rating>,  (: 4.5 :)
      local:cuts($record//h:span[local:class(., "reviews")], "^.*?(\d(?:[.,]?\d| \d{3})*(?: ?[–~\-] ?\d[\d.,]*)?[kKM만]?\+? ?rev[^ \d,;:|·•()]*).*$")[1] ! <reviews>{ local:integer(.) }</reviews>,  (: 212 reviews :)
      local:texts(local:unstruck($record//h:span[local:class(., "price")]))[1] ! <price>{ local:money(.) }</price>,  (: $14.99 :)
      local:texts($record//h:del[local:class(., "list-price")])[1] ! <old-price>{ local:money(.) }</old-price>  (: $18.99 :)
    }</item>
    where $item/*
    let $other := local:unread($record, $item, ("by", "Add to basket"))?text
    return if ($other[1]) then <item>{ $item/(@*, *), $other ! <other>{ . }</other> }</item> else $item
  }</shop>
};
declare function local:no-results() as xs:string { "\W(no|0|zero) (\w+ )?(results?|matches|items|products|records|books|entries|jobs|listings)\W|did not match|" ||
  "nothing (was )?found|\Wno (\w+ ){1,3}(found|available|match)|\Wno (data|hits)\W|nothing (match|to show|here)|(not|" ||
  "n.t) (find|match|return) any|keine \w+ gefunden" };

(: Helpers. :)
declare variable $local:date-months := map:merge(
  for $names at $month in ("jan january", "feb february", "mar march", "apr april", "may", "jun june", "jul july", "aug august",
    "sep sept september", "oct october", "nov november", "dec december")
  return tokenize($names) ! map:entry(., $month)
);
declare function local:date($text as xs:string) as item()+ {  (: Reads such as 26 February 2022 :)
  local:typed($text,
    let $part := tokenize(replace(lower-case($text[string-length() le 80]),
      "^([0-9]{1,2})(?:st|nd|rd|th|er|º|°)?[ .,]+([^ 0-9.,/\-]+)[ .,]+([0-9]{4})(?:[ ,]+(?:at )?[0-9]{1,2}:.*)?$", "$3&#9;$2&#9;$1"), "&#9;")
    where exists($part[2])
    return local:day($part[1], $local:date-months?($part[2]), $part[3]))
};
declare function local:decimal($text as xs:string) as item()+ {  (: Reads such as 4.5 :)
  if (translate($text, "123456789", "000000000") = ("0.0", "00.0", "000.0") and ($text ge "1" or $text eq "0"))
  then (attribute text { $text }, $text)
  else local:typed($text, local:number(tokenize(replace($text[string-length() le 80],
    "^\+?([\-−–]?)((?:0|[1-9][0-9]{0,2}(?:,?[0-9]{3}){0,5})(?:\.[0-9]+)?) ?(?:[*†])?$", "$1$2&#9;&#9;#"), "&#9;"),
    map { "marks": ("−–,", "--") }))
};
declare function local:integer($text as xs:string) as item()+ {  (: Reads such as 212 reviews :)
  if (translate($text, "123456789", "000000000") = ("0 reviews", "00 reviews", "000 reviews", "0,000 reviews") and ($text ge "1" or $text eq "0"))
  then (attribute text { $text }, translate(substring($text, 1, string-length($text) - 8), ",", ""))
  else local:typed($text, local:number(tokenize(replace($text[string-length() le 80],
    "^\+?([\-−–]?)((?:0|[1-9][0-9]{0,2}(?:,?[0-9]{3}){0,5})(?:\.[0-9]+)?)(?: ?(K|k|M|\+))? ?revi[^ 0-9]*$", "$1$2&#9;$3&#9;#"), "&#9;"),
    map { "marks": ("−–,", "--"), "whole": true(),
    "factors": map { "K": 1000, "k": 1000, "M": 1000000, "+": 1 } }))
};
declare function local:money($text as xs:string) as item()+ {  (: Reads such as $14.99 :)
  if (translate($text, "123456789", "000000000") = ("$0.00", "$00.00", "$000.00", "$0,000.00"))
  then (attribute currency { "USD" }, attribute text { $text }, translate($text, "$,", ""))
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
declare function local:day($year as item()?, $month as item()?, $day as item()?) as xs:string? {  (: A day in XML's spelling, if there is such a day. :)
  string-join(($year, ($month, $day) ! substring("0" || ., string-length(string(.)))), "-")
    [. castable as xs:date and . ge "1500" and . lt "2200"]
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
declare function local:images($images as element()*) as xs:string* {  (: The URL of each image. :)
  $images[local:shown(.)] ! head((
    @*[starts-with(name(), "data-")][matches(name(), "^data-((lazy-|original-|cf)?src|original|lazy|echo|(ks-)?lazyload(-custom)?|bg|background-image)$")],
    (@data-srcset, @data-lazy-srcset, @src[not(matches("/" || ., "/(blank|spacer|pixel|transparent|loading|lazy|1x1)[^/]*\.(gif|png|svg)"))], @srcset)
      ! (if (name() eq "src") then . else replace(head(tokenize(.)), ",$", "")),
    @style ! translate(substring-before(substring-after(., "url("), ")"), "'""", "")) ! local:url(.))
};
declare function local:onward($links as element()*) as element()* {  (: The links that lead to another page. :)
  $links[not((., ..)[@disabled or @aria-disabled = "true" or matches(@class, "disabled(\s|$)", "i")])]
    [matches(@href, "^\s*[^#\s]") and not(matches(@href, "^\s*(javascript|mailto|tel):", "i"))]
    [local:url(@href) ! replace(., "#.*", "") != replace($local:base, "#.*", "")]
};
declare function local:run($parent as node(), $nodes as node()*) as element() {  (: An element that holds copies of some of a parent's nodes, and the link around them. :)
  <h:run>{ $parent/ancestor-or-self::*[@href][1]/@href, $nodes }</h:run>
};
declare function local:unstruck($nodes as item()*) as item()* {  (: The nodes less all that is struck out or named as a former price; if that is all there is, the nodes. :)
  let $struck := $nodes[. instance of node()][* or $nodes[2]]/(.., descendant-or-self::*)[
    self::h:del or self::h:s or self::h:strike or contains(@style, "line-through") or lower-case(@class)[contains(., "line-through")
    or contains(., "strike") or (some $word in ("old", "was", "compare") satisfies contains(., $word) and tokenize(., "[^a-z]") = $word)]]
  let $left := for $node in $nodes[$struck][not((., ..) intersect $struck)] let $inside := $node//* intersect $struck
    return if ($inside) then local:run($node, $node//text()[local:shown(.)][not(ancestor::* intersect $inside)]) else $node
  return if ($struck and $left[local:text(.)]) then $left else $nodes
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
declare function local:cuts($nodes as item()*, $expression as xs:string) as xs:string* {  (: That part of each node's text, where the expression matches. :)
  $nodes ! local:text(.)[.] ! normalize-space(substring-after(replace(., $expression, "&#9;$1"), "&#9;"))[.]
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

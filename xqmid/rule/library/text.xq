(:~ Whether the node has this class. :)
declare function local:class($node as node(), $name as xs:string) as xs:boolean {
  contains-token($node/@class, $name)
};

(:~ The elements within a record, by class. :)
declare function local:by-class($record as node()) as map(*) {
  map:merge(
    for $element in $record//*, $class in distinct-values(tokenize($element/@class))
    group by $class
    return map:entry($class, $element | ())
  )
};

(:~ The text of each node that has any. :)
declare function local:texts($nodes as item()*) as xs:string* {
  $nodes ! local:text(.)[.]
};

(:~ Whether a reader can see the node. Tidying marks what attributes and style sheets hide. :)
declare function local:shown($node as node()) as xs:boolean {
  not($node[ancestor-or-self::*[@data-xqmid-hidden] or ancestor-or-self::h:noscript or ancestor-or-self::h:template])
};

(:~ The node's visible text, on one line. Odd spaces become plain ones; marks of no width and icons go. :)
declare function local:text($node as item()) as xs:string {
  let $text := if (not($node instance of node())) then string($node) else if (not(local:shown($node))) then ""
    else if ($node/*) then string-join(local:pieces($node)) else string($node)
  return normalize-space(
    if (not(matches($text, "[&#x85;&#xA0;&#xAD;&#x1680;&#x2000;-&#x200F;&#x2028;-&#x202F;&#x205F;&#x2060;&#x3000;&#xE000;-&#xFEFF;]"))) then $text
    else replace($text, "[&#xAD;&#x200B;&#x200E;&#x200F;&#x2060;&#xE000;-&#xF8FF;&#xFEFF;]", "")
      => replace("[&#x85;&#xA0;&#x1680;&#x2000;-&#x200A;&#x2028;&#x2029;&#x202F;&#x205F;&#x3000;]", " "))
};

(:~ Blocks stand apart, and raised digits stay raised. Two digits set hard against a number are cents. :)
declare function local:pieces($parent as node()) as xs:string* {
  for $node in $parent/node()[not(@data-xqmid-hidden)]
  return if ($node instance of text()) then string($node) else switch ($local:roles(local-name($node)))
    case "unread" return ()
    case "block" return (" ", local:pieces($node), " ")
    case "small" return if ($node/* or not(if ($node/self::h:sup) then matches($node, "^\s*[0-9]+\s*$") else
        string-length($node) eq 2 and matches($node/preceding-sibling::node()[1] || $node, "[0-9]{3}$")))
      then local:pieces($node) else translate(normalize-space($node), "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    default return local:pieces($node)
};

(:~ What each element does to its text. :)
declare variable $local:roles := map:merge((tokenize("sup span small") ! map:entry(., "small"),
  tokenize("script style template noscript svg iframe object video audio canvas select textarea datalist title rp rt
    noembed noframes") ! map:entry(., "unread"),
  tokenize("address article aside blockquote br button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary table tbody
    td tfoot th thead tr ul string number boolean") ! map:entry(., "block")));

(:~ The part of a text that the expression's first group captures; empty where it does not match. :)
declare function local:cut($text as xs:string, $expression as xs:string) as xs:string {
  normalize-space(substring-after(replace($text, $expression, "&#9;$1"), "&#9;"))
};

(:~ That part of each node's text, where the expression matches. :)
declare function local:cuts($nodes as item()*, $expression as xs:string) as xs:string* {
  $nodes ! local:text(.)[.] ! normalize-space(substring-after(replace(., $expression, "&#9;$1"), "&#9;"))[.]
};

(:~ The text without what may differ between a value and its nodes. :)
declare function local:bare($text as xs:string) {
  translate($text, "⁰¹²³⁴⁵⁶⁷⁸⁹, &#9;&#10;&#13;&#xA0;", "0123456789")
};

(:~ Visible texts that no field holds. Known are captions, and places such as "<span.tools>", which end in
    "+" where fields take part of the text. A short text may lie in a value by chance, so it counts as read only
    together with the text before or after it. Saxon runs the nested conditions faster than where clauses. :)
declare function local:unread($record as node()?, $item as element(), $known as xs:string*) as map(*)* {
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

(:~ The records, unless the only one is a notice that nothing was found. It is short, and has such words outside its links. :)
declare function local:unless-notice($records as node()*, $words as xs:string) as node()* {
  if ($records[2]) then $records else $records[.//h:img[@alt != ""] or string-length(normalize-space()) > 250
    or not(matches(" " || normalize-space(string-join(.//text()[not(ancestor::h:a)], " ")) || " ", $words, "i"))]
};

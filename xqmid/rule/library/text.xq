(:~ Whether a reader can see the node. Tidying marks what attributes and style sheets hide. :)
declare function local:shown($node as node()) as xs:boolean {
  empty($node/ancestor-or-self::*[@data-xqmid-hidden or self::h:noscript or self::h:template])
};

(:~ The node's text as a reader sees it, on one line. :)
declare function local:text($node as item()) as xs:string {
  let $raw :=
    if (not($node instance of node())) then string($node)
    else if (not(local:shown($node))) then ""
    else if ($node/*) then string-join(local:pieces($node))
    else string($node)
  (: Odd spaces become plain ones; marks of no width and icon glyphs go. :)
  return normalize-space(
    if (matches($raw, "[&#x85;&#xA0;&#xAD;&#x1680;&#x2000;-&#x2060;&#x3000;&#xE000;-&#xF8FF;&#xFEFF;]"))
    then $raw
      => replace("[&#xAD;&#x200B;&#x200E;&#x200F;&#x2060;&#xFEFF;&#xE000;-&#xF8FF;]", "")
      => replace("[\p{Z}&#x85;]", " ")
    else $raw
  )
};

(:~ The visible text below a node. Blocks stand apart, and raised digits, such as cents, stay raised. :)
declare function local:pieces($parent as node()) as xs:string* {
  for $node in $parent/node()
  let $role := $local:roles(local-name($node))
  return
    if ($node instance of text()) then string($node)
    else if ($role = "unread" or $node/@data-xqmid-hidden) then ()
    else if ($role = "block") then (" ", local:pieces($node), " ")
    else if ($role = "small" and not($node/*) and (
      if ($node/self::h:sup) then matches($node, "^\s*[0-9]+\s*$")
      else matches($node, "^[0-9]{2}$") and matches(string($node/preceding-sibling::node()[1]), "[0-9]$")
    )) then translate(normalize-space($node), "0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
    else local:pieces($node)
};

(:~ What each element does to its text. :)
declare variable $local:roles as map(xs:string, xs:string) := map:merge((
  tokenize("script style template noscript svg iframe object video audio canvas select textarea
    datalist title rp rt noembed noframes") ! map:entry(., "unread"),
  tokenize("address article aside blockquote br button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu
    nav ol p pre section summary table tbody td tfoot th thead tr ul") ! map:entry(., "block"),
  tokenize("sup span small") ! map:entry(., "small")
));

(:~ The part of a text that the expression's first group captures; empty where it does not match. :)
declare function local:cut($text as xs:string, $expression as xs:string) as xs:string {
  if (matches($text, $expression)) then normalize-space(replace($text, $expression, "$1")) else ""
};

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
  normalize-space(substring-after(replace($text, $expression, "&#9;$1"), "&#9;"))
};

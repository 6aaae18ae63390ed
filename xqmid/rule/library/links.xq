(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ What goes before a relative link, by how the link starts. :)
declare variable $local:prefixes := replace($local:base, "[?#].*", "") ! map {
  "//": substring-before(., "//"), "/": replace("^" || ., "^\^([^:/]+:(//[^/]*)?)?.*", "$1"), "?": .,
  "#": replace($local:base, "#.*", ""), "": replace(., "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/"[$local:base] };

(:~ The link with what the base lends it. :)
declare function local:absolute($link as xs:string?) as xs:string {
  (if (contains($link, ":") and matches($link, "^[a-zA-Z][a-zA-Z0-9+.\-]*:")) then ""
    else head((2, 1, 0) ! $local:prefixes?(substring($link, 1, .)))) || $link
};

(:~ A link as a browser resolves it. Nothing if it leads nowhere. Most links need no mending. :)
declare function local:url($link as xs:string?) as xs:string? {
  let $url := local:absolute($link), $host := substring-before(substring-after($link, "//") || "/", "/")
  return if (not($link) or $link eq "#" or starts-with($link, "data:")) then () else if (starts-with($url, "http")
    and not(matches($url, "[ \\\[\]\t\n\r]") or contains(substring-after($url, "#"), "#") or matches($host, "[:@%]") or contains($url, "/.")
    or contains($url, "%") and matches($url, "%.?([^0-9a-fA-F]|$)"))) then $url else local:resolve($link)
};

(:~ The same for any link, escaped for xs:anyURI. fn:resolve-uri refuses some links, and misreads "?page=2". :)
declare function local:resolve($link as xs:string?) as xs:string? {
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

(:~ Where the node, or a link around or in it, leads. :)
declare function local:href($node as node()) as attribute()? {
  ($node/ancestor-or-self::*[@href][self::h:a or self::h:run][1], $node//h:a[@href][local:shown(.)])[1]
    ! local:url(@href) ! attribute href { . }
};

(:~ The text and link of each node that has text. :)
declare function local:linked($nodes as node()*) as map(*)* {
  for $node in $nodes return local:text($node)[.] ! map { "text": ., "href": local:href($node) }
};

(:~ Where each element leads, or the URL that an attribute or string spells. :)
declare function local:links($nodes as item()*) as xs:string* {
  $nodes ! (if (. instance of element()) then local:href(.) ! string() else local:url(string()))[.]
};

(:~ The URL of each image. A lazy image keeps the real one aside and a placeholder in @src. :)
declare function local:images($images as element()*) as xs:string* {
  $images[local:shown(.)] ! head((
    @*[starts-with(name(), "data-")][matches(name(), "^data-((lazy-|original-|cf)?src|original|lazy|echo|(ks-)?lazyload(-custom)?|bg|background-image)$")],
    (@data-srcset, @data-lazy-srcset, @src[not(matches("/" || ., "/(blank|spacer|pixel|transparent|loading|lazy|1x1)[^/]*\.(gif|png|svg)"))], @srcset)
      ! (if (name() eq "src") then . else replace(head(tokenize(.)), ",$", "")),
    @style ! translate(substring-before(substring-after(., "url("), ")"), "'""", "")) ! local:url(.))
};

(:~ What the page's links are relative to. :)
declare variable $local:base as xs:string := string(/*/@xml:base);

(:~ Up to its last slash. :)
declare variable $local:folder := local:valid-url(replace(replace($local:base, "[?#].*", ""), "^([^:]+://[^/]*)$|^(.*)/[^/]*$", "$1$2") || "/");

(:~ Its scheme and host. :)
declare variable $local:origin := replace($local:folder, "^([^:/]+:(//[^/]*)?)?.+", "$1");

(:~ A link as a browser resolves it. Nothing if it leads nowhere. fn:resolve-uri refuses some, and misreads "?page=2". :)
declare function local:url($link as xs:string?) as xs:string? {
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

(:~ Without dot segments, and escaped for xs:anyURI. Nothing if its host is unusable. :)
declare function local:valid-url($url as xs:string) as xs:string? {
  let $parts := tokenize(replace("^" || $url, "^\^(([a-zA-Z][a-zA-Z0-9+.\-]*:)?(//[^/?#]*)?)([^?#]*)([^#]*#?)", "$1&#9;$4&#9;$5&#9;"), "&#9;")
  let $path := if (not(starts-with($parts[2], "/"))) then replace($parts[2], ":", if ($parts[1]) then ":" else "%3A")
    else string-join(fold-left(tail(tokenize(replace($parts[2], "/\.\.?$", "$0/"), "/")), (), function($kept, $step) {
      if ($step = "..") then $kept[position() < last()] else ($kept, $step[. != "."] ! ("/" || .)) }))
  where matches($parts[1], "^([^/]*|[^/]*//([^@%\[\] ]*@)?([^:@%\[\] ]*|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)$")
  return $parts[1] || ($path || $parts[3] || replace($parts[4], "#", "%23")) => replace("%([0-9a-fA-F]{2})", "&#9;$1")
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
  $images[local:shown(.)] ! head((@*[starts-with(name(), "data-")][substring(name(), 6) = ("src", "original", "lazy-src", "lazy",
      "original-src", "echo", "lazyload", "ks-lazyload", "ks-lazyload-custom", "bg", "background-image")],
    (@data-srcset, @data-lazy-srcset, @src[not(some $word in ("blank", "spacer", "pixel", "transparent", "loading", "lazy", "1x1")
      satisfies contains(., $word) and matches("/" || ., "/" || $word || "[^/]*\.(gif|png|svg)"))], @srcset)
      ! (if (name() eq "src") then . else replace(head(tokenize(.)), ",$", "")),
    @style ! translate(substring-before(substring-after(., "url("), ")"), "'""", "")) ! local:url(.))
};

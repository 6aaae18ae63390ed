(:~ Whether a text is more than punctuation. :)
declare function local:has-words($text as xs:string) as xs:boolean {
  matches($text, "[\p{L}\p{N}]")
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

(:~ An element for each start and the siblings that follow it, up to the next start or an end. :)
declare function local:runs($starts as element()*, $ends as element()*) as element()* {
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

(:~ The runs, each with its title as `@section`. The last title stands for all that are left. :)
declare function local:titled($runs as element()*, $titles as xs:string*) as element()* {
  for $run at $at in $runs return <h:run section="{ ($titles[$at], $titles[last()])[1] }">{ $run/@*, $run/node() }</h:run>
};

(:~ The first elements of records, and the second ones of records that lack their first. :)
declare function local:starts($firsts as element()*, $seconds as element()*) as element()* {
  $firsts | ($seconds except $firsts/following-sibling::*[local:shown(.)][not($local:roles(local-name()) = "unread")][1])
};

(:~ For each record, an element with its attributes and all that it holds but further records. :)
declare function local:unnested($records as element()*) as element()* {
  let $taken := map:merge($records ! map:entry(generate-id(), true()))
  return $records[local:shown(.)] ! <h:run>{ @*, local:own-content(., $taken) }</h:run>
};

(:~ An element's content less the elements with these ids. :)
declare function local:own-content($parent as element(), $taken as map(*)) as node()* {
  $parent/node() ! (if (self::*[$taken(generate-id())]) then ()
    else if (*) then element { node-name() } { @*, local:own-content(., $taken) } else .)
};

(:~ "true" for a record that a class or a badge marks as paid for. :)
declare function local:sponsored($record as node()) as xs:string? {
  "true"[matches(string($record/@class), "(^| )(is-|[a-z]{4,}--?)?(sponsored|promoted)([ _\-]|$)", "i") or $record//text()[matches(.,
    "^\W*((sponsored|promoted)( [a-z]+| by .*)?|ad|advertisement|anzeige|gesponsert|sponsorisé|patrocinado|sponsorizzato|реклама|광고|広告|广告|スポンサー)\W*$",
    "i")][local:shown(.)]]
};

(:~ An element for each stretch of text between separators: "hr", "br", or "gap" for an empty line. :)
declare function local:divided($parent as node(), $separator as xs:string) as element()* {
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

(:~ An element for what comes before the first of some children. :)
declare function local:run-before($parent as node(), $stops as node()*) as element()? {
  let $stop := $stops[local:shown(.)][1]
  return $parent[local:shown(.)] ! local:run(., if ($stop) then $stop/preceding-sibling::node() else node())[local:has-words(.)]
};

(:~ An element for what follows each anchor, up to the next of some siblings. :)
declare function local:run-after($anchors as node()*, $stops as node()*) as element()* {
  <h:runs>{
    for $anchor in $anchors[local:shown(.)]
    let $stop := $stops[. >> $anchor][local:shown(.)][1]
    return local:run($anchor/.., $anchor/following-sibling::node()[not($stop) or . << $stop])
  }</h:runs>/*[local:has-words(.)]
};

(:~ An element for all but some of the children. :)
declare function local:without($parent as node(), $parts as node()*) as element()? {
  $parent[local:shown(.)] ! local:run(., node() ! (if (. intersect $parts) then text { " " } else .))[local:has-words(.)]
};

(:~ The text of the nearest sibling before the node that has letters or digits and is not of its own kind. :)
declare function local:lead($node as element()) as xs:string? {
  $node/preceding-sibling::node()[not(node-name() = node-name($node))][local:has-words(local:text(.))][1]
    ! local:text(.)
};

(:~ The text of the nearest sibling before the node that has letters or digits. :)
declare function local:previous($node as element()) as xs:string? {
  $node/preceding-sibling::node()[local:has-words(local:text(.))][1] ! local:text(.)
};

(:~ The nodes less all that is struck out or named as a former price; if that is all there is, the nodes. :)
declare function local:unstruck($nodes as item()*) as item()* {
  let $struck := $nodes[. instance of node()][* or $nodes[2]]/(.., descendant-or-self::*)[
    self::h:del or self::h:s or self::h:strike or contains(@style, "line-through") or lower-case(@class)[contains(., "line-through")
    or contains(., "strike") or (some $word in ("old", "was", "compare") satisfies contains(., $word) and tokenize(., "[^a-z]") = $word)]]
  let $left := for $node in $nodes[$struck][not((., ..) intersect $struck)] let $inside := $node//* intersect $struck
    return if ($inside) then local:run($node, $node//text()[local:shown(.)][not(ancestor::* intersect $inside)]) else $node
  return if ($struck and $left[local:text(.)]) then $left else $nodes
};

(:~ The nodes without their badges. A mark is a badge's text, or its tag and the nearest classes. :)
declare function local:unbadged($nodes as node()*, $marks as xs:string*) as node()* {
  for $node in $nodes
  let $texts := $node/descendant-or-self::text()[local:shown(.)]
  let $badges := $texts[(normalize-space(), .. ! concat(local-name(), " ", head((@class, ../@class)))) = $marks]
  return if ($badges) then <h:run>{ local:href($node), $texts except $badges }</h:run> else $node
};

(:~ An element for each start and the siblings that follow it, up to the next start or an end. :)
declare function local:runs($starts as element()*, $ends as element()*) as element()* {
  let $opens := map:merge((
    $starts[local:shown(.)] ! map:entry(generate-id(), true()),
    $ends[local:shown(.)] ! map:entry(generate-id(), false())
  ))
  for $parent in $starts/..
  for tumbling window $run in $parent/node()
    start $first when $opens(generate-id($first))
    end next $next when map:contains($opens, generate-id($next))
  return <h:run>{ $run }</h:run>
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
    return <h:run>{ $run }</h:run>
  }</h:runs>/*[local:text(.)]
};

(:~ An element for what comes before the first of some children. :)
declare function local:run-before($parent as node(), $stops as node()*) as element()? {
  let $stop := $stops[local:shown(.)][1]
  return $parent[local:shown(.)] ! <h:run>{ if ($stop) then $stop/preceding-sibling::node() else node() }</h:run>
};

(:~ An element for what follows each anchor, up to the next of some siblings. :)
declare function local:run-after($anchors as node()*, $stops as node()*) as element()* {
  <h:runs>{
    for $anchor in $anchors[local:shown(.)]
    let $stop := $stops[. >> $anchor][local:shown(.)][1]
    return <h:run>{ $anchor/following-sibling::node()[not($stop) or . << $stop] }</h:run>
  }</h:runs>/*
};

(:~ An element for all but some of the children. :)
declare function local:without($parent as node(), $parts as node()*) as element()? {
  $parent[local:shown(.)] ! <h:run>{ node() ! (if (. intersect $parts) then text { " " } else .) }</h:run>
};

(:~ The text of the nearest sibling before the node that has letters or digits and is not of its own kind. :)
declare function local:lead($node as element()) as xs:string? {
  $node/preceding-sibling::node()[not(node-name() = node-name($node))][matches(local:text(.), "[\p{L}\p{N}]")][1]
    ! local:text(.)
};

(:~ The text of the nearest sibling before the node that has letters or digits. :)
declare function local:previous($node as element()) as xs:string? {
  $node/preceding-sibling::node()[matches(local:text(.), "[\p{L}\p{N}]")][1] ! local:text(.)
};

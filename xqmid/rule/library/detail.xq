(:~ The first text of these elements that is the label, singular or plural, alone or before a colon. :)
declare function local:label($holders as element()*, $label as xs:string) as text()? {
  let $stem := replace($label, "s$", "")
  return $holders/text()[contains(., substring($label, 1, 1))]
    [replace(local:text(.), " ?[:：].*", "") => replace("s$", "") = $stem] => head()
};

(:~ What a label introduces: the next block, or the rest of the line. Nothing if another label comes first. :)
declare function local:introduced($label as node()?) as node()* {
  let $rest := $label/self::text() ! text { replace(., "^[^:：]+[:：]?", "") }
  let $nodes := ($rest, $label/following-sibling::node()[local:readable(.)])
  let $start := (
    for $node at $at in $nodes
    where matches(local:text($node), "[^ :：]")
    return $at,
    count($nodes) + 1
  )[1]
  for $first in $nodes[$start][. is $rest or not(local:is-label(., $label))]
  let $others := subsequence($nodes, $start + 1)
  let $end := (
    for $node at $at in $others
    where
      if ($first/self::h:dd) then $node/self::*[not(self::h:dd)]
      else ($first, $node) ! $local:roles(local-name()) = "block" or local:is-label($node, $label)
    return $at,
    count($others) + 1
  )[1]
  return ($first, subsequence($others, 1, $end - 1))
};

(:~ Whether a node beside a label is the next label: it starts with one, or is marked up like one. :)
declare function local:is-label($node as node(), $label as node()) as xs:boolean {
  let $twin := $node instance of element()
    and deep-equal($node ! (name(), string(@class), name(*[1])), $label ! (name(), string(@class), name(*[1])))
  let $signs := ($node is $label/following-sibling::*[1], not($node/following-sibling::*), name($node) = "td")
  let $partner := count($signs[.]) > 1
  return $node/(self::h:th, self::h:dt)
    or matches(local:opening($node), "[^ :：] ?[:：]$")
    or ($twin and not($partner))
};

(:~ The node's first text that is not blank. :)
declare function local:opening($node as node()) as xs:string? {
  ($node/descendant-or-self::text()[local:readable(.)] ! local:text(.)[.])[1]
};

(:~ The cell under a column's head. Nothing if the two rows differ in length. :)
declare function local:below($label as node()?) as element()? {
  for $head in $label/ancestor::*[self::h:td or self::h:th][1]
  let $row := ($head/ancestor::h:table[1]/*/h:tr[. >> $head])[1]
  where count($row/*) = count($head/../*)
  return $row/*[count($head/preceding-sibling::*) + 1]
};

(:~ The cells under a column's head, in the rows that are as long as its own. :)
declare function local:column($label as node()?) as element()* {
  for $head in $label/ancestor::*[self::h:td or self::h:th][1]
  return $head/ancestor::h:table[1]/*/h:tr[. >> $head][count(*) = count($head/../*)]
    /*[count($head/preceding-sibling::*) + 1]
};

(:~ Whether the node is shown, and is no part of a script, a form control or the like. :)
declare function local:readable($node as node()) as xs:boolean {
  local:shown($node) and not($node/ancestor-or-self::* ! $local:roles(local-name()) = "unread")
};

(:~ The nodes as one value, without the separators around it. :)
declare function local:line($nodes as node()*) as xs:string {
  replace(local:text(<line>{ $nodes }</line>), "^[ :：|·•,;]+|[ |·•,;/]+$", "")
};

(:~ The nodes as a list of values: each text but separators, remarks in brackets and links to more. :)
declare function local:items($nodes as node()*) as text()* {
  let $filler := "^[ :：|·•,;/／、&amp;.…»›>+()\[\]\-]*"
    || "(and|edit|著|\(.*\)|"
    || "(see|view|show|read) (all|more|full).*|((and )?[0-9]+ )?more( credits?)?|더보기|更多)?"
    || "[ :：|·•,;/／、&amp;.…»›>+()\[\]\-]*$"
  return ($nodes ! (if (self::text()) then . else .//text()[local:readable(.)]))
    [not(matches(local:text(.), $filler, "i"))]
};

(:~ Whether the node is struck out, or it or its parent is named a former price. :)
declare function local:struck($node as node()) as xs:boolean {
  exists($node/ancestor-or-self::*[local-name() = ("del", "s", "strike") or contains(@style, "line-through")])
    or exists($node/(., ..)[matches(@class, "line-through|strike|(^|[^a-z])(old|was|compare)($|[^a-z])", "i")])
};

(:~ The values of the usual place, or else those of the other. :)
declare function local:either($usual as item()*, $other as item()*) as item()* {
  if (exists($usual[local:text(.)])) then $usual else $other
};

(:~ The page's JSON-LD objects of this type. A script that is not JSON is passed over. :)
declare function local:json-ld($page as node(), $type as xs:string) as map(*)* {
  for $script in $page//h:script[contains(@type, "ld+json")]
  let $json := try { parse-json(normalize-space($script), map { "duplicates": "use-last" }) } catch * { () }
  for $top in local:members($json)[. instance of map(*)]
  for $object in ($top, local:members(($top("@graph"), $top("mainEntity"))))[. instance of map(*)]
  where local:members($object("@type"))[. instance of xs:string] = $type
  return $object
};

(:~ The first of them. :)
declare function local:described($page as node(), $type as xs:string) as map(*)? {
  head(local:json-ld($page, $type))
};

(:~ The JSON values, with each array's members in its place. :)
declare function local:members($values as item()*) as item()* {
  $values ! (if (. instance of array(*)) then ?* else .)
};

(:~ The strings and numbers that a path of keys leads to in JSON. An object stands for its name. :)
declare function local:stated($values as item()*, $keys as xs:string*) as xs:string* {
  for $value in local:members($values)
  return
    if ($value instance of map(*)) then local:stated($value(($keys, "name")[1]), tail($keys))
    else if (exists($keys)) then ()
    else if ($value instance of xs:double) then format-number($value, "0.###############")
    else $value[. instance of xs:string]
};

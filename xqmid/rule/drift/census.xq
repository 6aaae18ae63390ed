(: Follows a rule's body, with $container and $records bound. It counts what the records show, gives a text for
   each markup in them (all texts of a rare one), and names the elements beside them that are built like them
   but were not selected. :)
let $shape := function($element) { string-join(subsequence($element//*, 1, 6) ! local-name(), " ") }
let $shown := $records[not(@data-xqmid-hidden)]
let $parents := $records/..
let $beside := map:merge($parents ! map:entry(generate-id(), true()))
let $around := $parents/ancestor-or-self::*[not(. << $container[1])]
let $headings := ("h1", "h2", "h3", "h4", "h5", "h6", "header")
(: A list may go on in a second element like its own, if no heading starts a new subject. :)
let $sequels := $container[1]/(preceding-sibling::*[position() le 2], following-sibling::*[position() le 2])
  [node-name() = node-name($container[1])][not((preceding-sibling::*[1], *[1])/local-name() = $headings)]
let $others := ($around/* except ($around, $records))[not(*[1]/local-name() = $headings) or $beside(generate-id(..))]
let $near := ($others | $others/* | $others/*/* | $sequels/*)[*]
let $shapes := map:merge(if ($near) then $shown ! map:entry($shape(.), true()) else ())
(: A few records do not show every shape. So siblings of much the same tags count too, if they are many. :)
let $siblings := $others[node-name() = node-name($records[1])][$beside(generate-id(..))]
let $tags := if ($siblings[2]) then distinct-values(subsequence($shown, 1, 8)//*/local-name()) else ()
let $kindred := $siblings[let $own := distinct-values(.//*/local-name()) let $shared := count($own[. = $tags])
  return $shared >= 3 and 3 * $shared >= 2 * max((count($own), count($tags)))]
let $like := if ($is-list) then $near[$shapes($shape(.))] | $kindred[2 * count($kindred) >= count($shown)] else ()
let $missed := outermost($like[not(ancestor-or-self::*/@data-xqmid-hidden)][normalize-space()]
  [(.//*)[3] or (node-name() = node-name($records[1]) and $beside(generate-id(..)))])
let $is-divided := exists($container[2] | $parents[2] | $records[1]/following-sibling::*[local-name() = $headings][1])
let $texts := $shown ! [.//text()[normalize-space()]]
return <census pieces="{ $texts ! count(?1) }" divided="{ $is-divided }"
  images="{ count($shown//h:img) }" links="{ count($shown/descendant-or-self::h:a) }">{
  $missed ! <missed>{ string-join((local-name(), tokenize(@class)[not(matches(., "[0-9]"))]), ".") }</missed>,
  for $text in $texts?1
  group by $markup := $text/.. ! concat(local-name(), " ", if (@class) then @class else ../@class)
  for $each in if ($text[4]) then $text[1] else $text
  return <text in="{ $markup }" linked="{ exists($each/ancestor::h:a) }">{ normalize-space($each) }</text>
}</census>

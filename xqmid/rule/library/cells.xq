(:~ The cell, or else what stands in it for text. :)
declare function local:filled($cell as element()?) as node()? {
  if (empty($cell) or local:text($cell)) then $cell else local:icon($cell)
};

(:~ What a cell says without text: the name of a picture or icon, or what a control shows. :)
declare function local:icon($cell as element()?) as node()? {
  (
    for $part in $cell//*[local:shown(.)][not(normalize-space()) or self::h:select or not(local:text($cell))]
    return
      if ($part/self::h:input) then
        if ($part/@type = ("checkbox", "radio")) then $part/@checked ! text { "checked" }
        else $part[not(@type) or @type = ("text", "number", "date")]/@value
      else if ($part/self::h:select) then ($part//h:option[@selected], $part//h:option)[1]
      else (
        $part/@alt, $part/@aria-label, $part/@title,
        tokenize($part/@class)[matches(., "^(fa|bi|mdi|icon|glyphicon)-(check|ok|tick|times|xmark|x|cross)(-|$)")]
          ! text { tokenize(., "-")[2] }
      )
  )[normalize-space()][1]
};

(:~ A figure with the currency sign and closing bracket that stand in the cells beside it. Where such a cell
    is kept for them, which `$sides` says by -1 and 1, whatever it holds belongs to the figure. :)
declare function local:figure(
  $line as element()*, $column as xs:integer?, $sides as xs:integer*
) as xs:string? {
  for $cell in $line[$column]
  let $before := ($line[$column - 1] except $cell)
    ! local:text(.)[$sides = -1 or matches(., "^([A-Z]{0,2}[$€£¥₩₹] ?\(?|\()$")]
  let $after := ($line[$column + 1] except $cell)
    ! local:text(.)[$sides = 1 or matches(., "^(\) ?%?|% ?\)?)$")]
  where local:text($cell) or matches($before || $after, "[\p{L}\p{N}]")
  return normalize-space(
    $before || " "[matches($before, "[\p{L}\p{N}]$")] || local:text($cell)
    || " "[matches($after, "^[\p{L}\p{N}(]")] || $after
  )
};

(:~ The words of a cell that none of its parts holds. :)
declare function local:less($cell as element(), $parts as item()*) as xs:string? {
  normalize-space(fold-left($parts ! local:text(.), local:text($cell), function($rest, $part) {
    if (contains($rest, $part)) then substring-before($rest, $part) || " " || substring-after($rest, $part)
    else $rest
  }))[matches(., "[\p{L}\p{N}]")]
};

(:~ The next table, unless some text comes first. :)
declare function local:table-below($table as element()?) as element()? {
  let $next := $table/following::h:table[local:shown(.)][1]
  let $text := $table/following::text()[normalize-space()][not(parent::h:script or parent::h:style)][local:shown(.)][1]
  return $next[not($text << .)]
};

(:~ The body that goes with heads set in a table of their own: the table below, if its cells line up. :)
declare function local:headless($head-table as element()?) as element()? {
  for $heads in $head-table ! local:rows(.)[1]
  let $cells := local:cells($heads)
  let $width := sum($cells ! local:colspan(.))
  (: A blank last head may only stand over the scroll bar. :)
  let $widths := ($width, ($width - 1)[not(local:text($cells[last()]))])
  return local:table-below($head-table)[
    max(subsequence(local:rows(.), 1, 64) ! count(local:cells(.))) = $widths
  ]
};

(:~ For each of several tables with the same heads: its records, its title, and a function that finds a cell. :)
declare function local:twins($tables as element()*, $heads as xs:string+, $levels as xs:integer) as map(*) {
  map:merge(
    for $table in $tables
    let $grid := local:grid($table)
    let $line := local:total-once($grid)
    let $head-rows := local:head-rows($table, $heads, $levels)
    let $columns := local:columns($head-rows, $grid)
    return map:entry(generate-id($table), map {
      "records": local:body($table, $head-rows, $grid),
      "title": local:caption($table),
      "cell": function($row as element(), $head as xs:string) { $line($row)[$columns($head)] }
    })
  )
};

(:~ The one of the twins that a row is in. :)
declare function local:twin($row as element(), $twins as map(*)) as map(*) {
  $twins(generate-id($row/ancestor::h:table[1]))
};

(:~ The cell less the copy of its head that opens it for narrow screens. :)
declare function local:unlabelled($cell as element()?, $head as xs:string) as element()? {
  $cell ! local:muted(., (.[starts-with(lower-case(local:text(.)), lower-case($head))]
    //*[local:shown(.)][lower-case(local:head(.)) = lower-case($head)])[1])
};

(:~ A copy of an element in which these parts of it are empty. :)
declare function local:muted($whole as element(), $parts as element()*) as element() {
  element { node-name($whole) } {
    $whole/@*, ($whole except $parts)/node() ! (if (self::*) then local:muted(., $parts) else .)
  }
};

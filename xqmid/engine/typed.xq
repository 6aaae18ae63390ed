xquery version "3.1";
(:~ Typed values for nodes whose field is known only as the query runs. Their elements are marked. :)
module namespace typed = "urn:xqmid:typed";

(:~ The prefix that an element binds to its type and its attributes' types, as in "decimal;id=integer". :)
declare variable $typed:mark as xs:string external;

(:~ The type of an element or attribute; "" for anything that has none. :)
declare function typed:type($item as item()) as xs:string {
  typeswitch ($item)
    case element() return substring-before(namespace-uri-for-prefix($typed:mark, $item), ";")
    case attribute() return
      string($item/parent::* ! namespace-uri-for-prefix($typed:mark, .))
      => substring-after(";" || local-name($item) || "=") => substring-before(";")
    default return ""
};

declare function typed:cast($node as node(), $type as xs:string) as xs:anyAtomicType? {
  if ($type eq "string") then data($node[not(@xsi:nil = ("true", "1"))])
  else if (not(string($node))) then ()
  else switch ($type)
    case "decimal" return xs:decimal($node)
    case "integer" return xs:integer($node)
    case "date" return xs:date($node)
    case "dateTime" return xs:dateTime($node)
    case "double" return xs:double($node)
    case "float" return xs:float($node)
    case "time" return xs:time($node)
    case "boolean" return xs:boolean($node)
    case "duration" return xs:duration($node)
    case "dayTimeDuration" return xs:dayTimeDuration($node)
    case "yearMonthDuration" return xs:yearMonthDuration($node)
    default return
      try { typed:cast($node, substring-before($type, "|")) }
      catch * { typed:cast($node, substring-after($type, "|")[.] treat as xs:string) }
};

(:~ The items with each typed node as its value. Text stays untyped, so that it suits any function. :)
declare function typed:data($items as item()*) as item()* {
  for $item in $items
  let $type := typed:type($item)
  return
    if ($type) then typed:cast($item, $type)
    else if ($item instance of array(*)) then typed:data($item?*)
    else $item
};

(:~ The same, with a text field as xs:string. :)
declare function typed:exact($items as item()*) as item()* {
  for $item in array:flatten($items)
  return if (typed:type($item)) then typed:data($item) ! (if (typed:is-text(.)) then string() else .) else $item
};

declare function typed:is-text($value as item()) as xs:boolean {
  $value instance of xs:untypedAtomic or $value instance of xs:string or $value instance of xs:anyURI
};

(:~ The items, with a typed field in place of its text node. :)
declare function typed:fields($items as item()*) as item()* {
  $items ! (if (. instance of text()) then (parent::*[typed:type(.)], .)[1] else .)
};

(:~ Values to sort by, in which dates and times can be compared. :)
declare function typed:order($items as item()*) as xs:anyAtomicType* {
  data(typed:data(typed:fields($items))) ! (if (. instance of xs:date) then xs:dateTime(.) else .)
};

(:~ A key function for fn:sort. Each value follows its rank, so that text never meets a number. :)
declare function typed:sort-key($key as function(item()*) as item()*) as function(*) {
  function($item) { typed:order($key($item)) ! (not(typed:is-text(.)), .) }
};

(:~ A map that looks up typed values; any other function as it is. :)
declare function typed:callable($function as item()*) as item()* {
  if ($function instance of map(*)) then function($key) { $function(typed:data($key)) } else $function
};

(:~ Whether it is a typed field, or a date, which the standard compares with no string anyway. :)
declare function typed:is-typed($item as item()) as xs:boolean {
  not(typed:type($item) = ("", "string")) or $item instance of xs:date or $item instance of xs:dateTime
};

(:~ The typed elements among the items that have a value. :)
declare function typed:filled($items as item()*) as node()* {
  array:flatten($items) ! (if (typed:type(.)) then .[text()] else ())
};

(:~ A comparison by $test, in which text beside a typed value is read as such a value. :)
declare function typed:compare(
  $left as item()*, $right as item()*, $operator as xs:string, $is-typed as xs:boolean, $test as function(*)
) as xs:boolean? {
  if ($left instance of element() and $right instance of xs:decimal and typed:type($left) eq "decimal" and $left/text())
  then $test(xs:decimal($left), $right)
  else typed:compare-any($left, $right, $operator, $is-typed, $test)
};

declare function typed:compare-any(
  $left as item()*, $right as item()*, $operator as xs:string, $is-typed as xs:boolean, $test as function(*)
) as xs:boolean? {
  let $equality := $operator = ("=", "!=", "eq", "ne")
  let $left := if ($equality) then $left else typed:fields($left)
  let $right := if ($equality) then $right else typed:fields($right)
  let $ours := data(typed:data($left)), $theirs := data(typed:data($right))
  return
    if (
      ($is-typed or (some $item in ($left, $right) satisfies typed:is-typed($item)))
      and (count($ours) * count($theirs) eq 1 or $operator = ("=", "!=", "<", "<=", ">", ">="))
    ) then
      some $one in $ours, $other in $theirs
      satisfies $test(typed:beside($one, $other, $equality), typed:beside($other, $one, $equality))
    else $test($ours, $theirs)
};

(:~ $value as it is compared with $other. A date and ISO text, be it only a year, are compared as text. :)
declare function typed:beside($value as item(), $other as item(), $equality as xs:boolean) as item() {
  typeswitch ($value)
    case xs:date | xs:dateTime return
      if ($other instance of xs:dateTime or (typed:is-text($other) and $other castable as xs:dateTime))
      then xs:dateTime($value)
      else if (typed:is-text($other) or $other instance of xs:decimal) then string($value)
      else $value
    case xs:string | xs:untypedAtomic | xs:decimal return
      if ($other instance of xs:date or $other instance of xs:dateTime) then
        if (typed:is-text($value) and $value castable as xs:dateTime) then xs:dateTime($value)
        else if ($equality or matches(string($value), "^\d{4}(-\d\d|$)")) then string($value)
        else xs:date(string($value))
      else if ($other instance of xs:boolean and typed:is-text($value)) then xs:boolean($value)
      else if ($value instance of xs:decimal or not($other instance of xs:numeric)) then $value
      else if ($value castable as xs:decimal) then xs:decimal($value)
      else if ($equality) then number($value)
      else xs:double($value)
    default return $value
};

(:~ For a join's index: texts that are the same whenever typed:compare finds the values equal. :)
declare function typed:join-keys($items as item()*) as xs:string* {
  for $value in data(typed:data($items))
  return
    if ($value instance of xs:date and empty(timezone-from-date($value))) then string($value)
    else if (not(typed:is-text($value) or $value instance of xs:decimal or $value instance of xs:double)) then error()
    else if ($value castable as xs:double) then string(xs:double($value) + 0)
    else if ($value castable as xs:dateTime) then error()
    else string($value)
};

declare function typed:nilled($node as node()?) as xs:boolean? {
  nilled($node) ! (typed:type($node) and $node/@xsi:nil = ("true", "1"))
};

(:~ Serialised XML, or an element's prefixes, without the mark. :)
declare function typed:unmarked($texts as xs:string*) as xs:string* {
  $texts[. ne $typed:mark] ! replace(., '(\s|\\n)+xmlns:' || $typed:mark || '=\\*"[^"]*"', "")
};

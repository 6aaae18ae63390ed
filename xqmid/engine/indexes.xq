(: What a rewritten join calls. These declarations are copied into the query's prolog.
   A table maps each key to the positions of the items that have it. $keys holds an array of keys for each item. :)

(: What fails here is left to the loop as the user wrote it, which fails in its own place if it gets there. :)
declare function xqmid-join:attempt($compute as function(*)) as item()? {
  try { $compute() } catch * { () }
};

declare function xqmid-join:table($keys as array(*)*) as map(*) {
  let $unique := map:merge($keys ! (let $position := position() return ?1 ! map:entry(., $position)))
  return
    if (map:size($unique) eq count($keys?1)) then $unique
    (: map:merge can combine duplicates too, but in time quadratic in their number. :)
    else map:merge(
      for $member at $position in $keys, $key in $member?1
      group by $key
      return map:entry($key, distinct-values($position))
    )
};

(: Whether `=` compares the values with any others of their kind character by character. :)
declare function xqmid-join:are-texts($values as xs:anyAtomicType*) as xs:boolean {
  $values instance of xs:untypedAtomic* or $values instance of xs:string*
  or (every $value in $values satisfies $value instance of xs:untypedAtomic or $value instance of xs:string)
};

declare function xqmid-join:by-text($keys as array(*)*) as map(*)? {
  if (xqmid-join:are-texts($keys?1)) then xqmid-join:table($keys) else ()
};

(: Doubles that are equal whenever the values are. A float is refused: beside one, a decimal is rounded further. :)
declare function xqmid-join:numbers($values as xs:anyAtomicType*) as xs:double* {
  for $value in $values
  return
    typeswitch ($value)
      case xs:double return $value[. eq .]
      case xs:decimal | xs:untypedAtomic return xs:double($value)
      default return error()
};

declare function xqmid-join:by-number($keys as array(*)*) as map(*) {
  xqmid-join:table($keys ! [xqmid-join:numbers(?1)])
};

(: An operand of `eq`, as the value that `=` would compare in the same way. :)
declare function xqmid-join:single($value as xs:anyAtomicType?) as xs:anyAtomicType? {
  if ($value instance of xs:untypedAtomic) then string($value) else $value
};

declare function xqmid-join:find($table as map(*), $values as xs:anyAtomicType*) as xs:integer* {
  if (count($values) eq 1) then map:get($table, $values)
  else sort(distinct-values($values ! map:get($table, .)))
};

declare function xqmid-join:has-texts($table as map(*)?, $probe as array(*)?) as xs:boolean {
  exists($table) and exists($probe) and xqmid-join:are-texts($probe?1)
};

(: Position 0 stands for a look-up that could not be made. :)
declare function xqmid-join:find-numbers($table as map(*)?, $probe as array(*)?) as xs:integer* {
  if (empty($table) or empty($probe)) then 0
  else try { xqmid-join:find($table, xqmid-join:numbers($probe?1)) } catch * { 0 }
};

declare function xqmid-join:fewer($one as xs:integer*, $other as xs:integer*) as xs:integer* {
  if ($one[1] eq 0) then $other
  else if ($other[1] eq 0 or count($one) le count($other)) then $one
  else $other
};

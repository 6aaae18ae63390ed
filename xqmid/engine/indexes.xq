(: What a rewritten join calls. These declarations are copied into the query's prolog.
   $keys holds an array of keys for each item. A table maps a key to the positions of the items that have it:
   one integer, or an array of them. false() stands for whatever could not be computed. :)

(: What fails here is left to the loop as the user wrote it, which fails in its own place if it gets there. :)
declare function xqmid-join:attempt($compute as function(*), $arguments as array(*)) {
  try { apply($compute, $arguments) } catch * { false() }
};

declare function xqmid-join:table($keys) as map(*) {
  let $all := data($keys)
  let $unique := map:merge(
    if ($keys instance of array(xs:anyAtomicType)*) then $all ! map:entry(., position())
    else $keys ! (let $position := position() return data(.) ! map:entry(., $position))
  )
  return
    if (map:size($unique) eq count($all)) then $unique
    (: map:merge can combine duplicates too, but in time quadratic in their number. :)
    else map:merge(
      for $member at $position in $keys, $key in data($member)
      group by $key
      return map:entry($key, array { distinct-values($position) })
    )
};

(: Whether `=` compares the values with any others of their kind character by character. :)
declare function xqmid-join:are-texts($values) as xs:boolean {
  $values instance of xs:untypedAtomic* or $values instance of xs:string*
  or (every $value in $values satisfies $value instance of xs:untypedAtomic or $value instance of xs:string)
};

declare function xqmid-join:by-text($keys) {
  if ($keys instance of array(xs:untypedAtomic*)* or xqmid-join:are-texts(data($keys)))
  then xqmid-join:table($keys) else false()
};

(: Doubles that are equal whenever the values are. A float is refused: beside one, a decimal is rounded further. :)
declare function xqmid-join:numbers($values) as xs:double* {
  for $value in $values
  return
    typeswitch ($value)
      case xs:double return $value[. eq .]
      case xs:decimal | xs:untypedAtomic return xs:double($value)
      default return error()
};

(: The same for dates, which are equal when they begin at the same instant. :)
declare function xqmid-join:days($values) as xs:double* {
  for $value in $values
  return
    if ($value instance of xs:date or $value instance of xs:untypedAtomic) then
      xs:double((xs:date($value) - xs:date("2000-01-01Z")) div xs:dayTimeDuration("P1D"))
    else error()
};

(: A table of dates says so under the key "days". :)
declare function xqmid-join:by-number($keys) as map(*) {
  try { xqmid-join:table($keys ! [xqmid-join:numbers(data(.))]) }
  catch * { map:put(xqmid-join:table($keys ! [xqmid-join:days(data(.))]), "days", ()) }
};

(: An operand of `eq`, as the value that `=` would compare in the same way. :)
declare function xqmid-join:single($value as xs:anyAtomicType?) as xs:anyAtomicType? {
  if ($value instance of xs:untypedAtomic) then string($value) else $value
};

declare function xqmid-join:find($table, $values) as item()? {
  if (count($values) eq 1) then map:get($table, $values)
  else array { sort(distinct-values($values ! map:get($table, .))) }
};

declare function xqmid-join:find-numbers($table, $values) as item()? {
  if ($table instance of map(*)) then
    try {
      xqmid-join:find($table, if (map:contains($table, "days")) then xqmid-join:days($values) else xqmid-join:numbers($values))
    } catch * { false() }
  else false()
};

declare function xqmid-join:size($found) as xs:numeric {
  typeswitch ($found)
    case array(*) return array:size($found)
    case xs:boolean return xs:double("INF")
    default return count($found)
};

declare function xqmid-join:fewer($one, $other) as item()? {
  if (xqmid-join:size($one) le xqmid-join:size($other)) then $one else $other
};

declare function xqmid-join:either($one, $other) as item()? {
  if ($one instance of xs:boolean or $other instance of xs:boolean) then false()
  else array { sort(distinct-values(($one, $other))) }
};

(:~ True, or else an error, since the record lacks a required field. :)
declare function local:has-fields($item as element(), $names as xs:string*) as xs:boolean {
  every $name in $names satisfies $item/*[local-name() eq $name] or local:lacks($name, $item)
};

(:~ Stops, since something that is required is missing. :)
declare function local:lacks($name as xs:string, $holder as node()?) as item()* {
  error(QName("urn:xqmid:error", "drift"), "drift: the required " || $name || " cannot be filled"
    || $holder[*] ! (" in the record '" || substring(string-join(*, " "), 1, 60) || "'"))
};

(:~ What is made of each field, as far as the schema allows. What it does not allow is kept in a comment. :)
declare function local:allowed($record as element(), $name as xs:string, $fields as item()*,
    $least as xs:integer, $most as xs:integer?, $make as function(*)) as node()* {
  let $made := $fields ! [., $make(.)], $kept := (1 to count($made))[let $at := . return exists($made[$at](2))]
  return if (count($kept) lt $least) then local:lacks($name, $record) else
    for $each at $at in $made
    return if (exists($each(2)) and not($at gt $kept[position() eq $most])) then $each(2)
      else comment { " " || replace($name || ": " || head(($each(1)/@text, $each(1))), "-+", "-") || " " }
};

(:~ An element's content, with its attributes first and its comments last. :)
declare function local:ordered($content as item()*) as item()* {
  $content[. instance of attribute()], $content[not(. instance of attribute() or . instance of comment())],
  $content[. instance of comment()]
};

(:~ The choice that a text spells, whatever its case and punctuation. :)
declare function local:choice($text as xs:string, $choices as xs:string*) as xs:string? {
  let $bare := function($words) { replace(lower-case($words), "[\s_.\-]", "") }
  return head(($choices[. eq $text], $choices[$bare(.) eq $bare($text)]))
};

xquery version "3.1";
(:~ The two ways to write a result for which no serialisation was asked, as a map of functions. :)

(:~ A value as it is, a node as XML, a map or an array as JSON. :)
declare function local:text($item as item(), $xml as map(*)) as xs:string {
  typeswitch ($item)
    case xs:anyAtomicType | text() return string($item)
    case attribute() | namespace-node() return serialize($item, map { "method": "adaptive" })
    case node() return serialize($item, $xml)
    default return
      try { serialize($item, map { "method": "json", "indent": $xml?indent }) }
      catch * { serialize($item, map { "method": "adaptive" }) }
};

declare function local:type($item as item()) as xs:string {
  typeswitch ($item)
    case element() return "element()"
    case attribute() return "attribute()"
    case text() return "text()"
    case document-node() return "document-node()"
    case comment() return "comment()"
    case processing-instruction() return "processing-instruction()"
    case namespace-node() return "namespace-node()"
    case map(*) return "map(*)"
    case array(*) return "array(*)"
    case function(*) return "function(*)"
    case xs:string return "xs:string"
    case xs:untypedAtomic return "xs:untypedAtomic"
    case xs:integer return "xs:integer"
    case xs:decimal return "xs:decimal"
    case xs:double return "xs:double"
    case xs:float return "xs:float"
    case xs:boolean return "xs:boolean"
    case xs:date return "xs:date"
    case xs:dateTime return "xs:dateTime"
    case xs:time return "xs:time"
    case xs:duration return "xs:duration"
    case xs:anyURI return "xs:anyURI"
    case xs:QName return "xs:QName"
    case xs:base64Binary return "xs:base64Binary"
    case xs:hexBinary return "xs:hexBinary"
    default return "xs:anyAtomicType"
};

declare function local:options($indent as xs:boolean) as map(*) {
  map { "method": "xml", "omit-xml-declaration": true(), "indent": $indent }
};

(:~ As local:text, without the line end that Saxon gives indented XML. :)
declare function local:line($item as item(), $xml as map(*)) as xs:string {
  let $text := local:text($item, $xml)
  return
    if ($xml?indent and $item instance of node() and ends-with($text, ">&#10;"))
    then substring($text, 1, string-length($text) - 1)
    else $text
};

declare function local:items($items as item()*, $indent as xs:boolean) as xs:string {
  let $xml := local:options($indent)
  return serialize(array { $items ! [local:type(.), local:line(., $xml)] }, map { "method": "json" })
};

map {
  (: As "items"; or, where one type tells all, that type, a space, and the items one to a line. :)
  "lines": function($items as item()*, $indent as xs:boolean) as xs:string {
    let $xml := local:options($indent)
    return
      (: One call for all the elements is many times as fast as one for each. :)
      if (not($indent) and $items instance of element()+)
      then "element() " || serialize($items, map:put($xml, "item-separator", "&#10;"))
      else if (count($items) eq 1) then local:type($items) || " " || local:line($items, $xml)
      else local:items($items, $indent)
  },
  "items": local:items#2
}

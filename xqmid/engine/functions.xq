xquery version "3.1";
(:~ What a query reaches its sources through. Planning sends fn:doc and its relatives here. :)
module namespace xqmid = "urn:xqmid";

(:~ The documents that were known before the query ran, already parsed, by the URI that it gives. :)
declare variable $xqmid:documents as map(xs:string, document-node()) external := map {};

(:~ What the parent process knows the requests of this query by. :)
declare variable $xqmid:ticket as xs:string external := "";

(:~ A source, a view or the catalogue. One not known up front is asked of the parent process. :)
declare function xqmid:doc($uri as xs:string?) as document-node()? {
  if (empty($uri)) then ()
  else if (map:contains($xqmid:documents, $uri)) then $xqmid:documents($uri)
  else doc("xqmid:/" || $xqmid:ticket || encode-for-uri($uri))
};

declare function xqmid:doc-available($uri as xs:string?) as xs:boolean {
  exists($uri) and (map:contains($xqmid:documents, $uri) or doc-available("xqmid:/" || $xqmid:ticket || encode-for-uri($uri)))
};

(:~ As xqmid:doc, except that a source of several XML documents gives each by itself. :)
declare function xqmid:collection($uri as xs:string?) as document-node()* {
  for $document in xqmid:uri-collection($uri) ! xqmid:doc(.)
  return
    if ($document/processing-instruction(xqmid-documents)) then $document/*/* ! document { . }
    else $document
};

declare function xqmid:collection() as document-node()* {
  xqmid:collection(())
};

(:~ With no URI, every source that can be read without parameters. :)
declare function xqmid:uri-collection($uri as xs:string?) as xs:anyURI* {
  if ($uri) then xs:anyURI($uri)
  else xqmid:doc("xqmid:catalogue")/*/source[not(parameter[not(@default)])] ! xs:anyURI(@name)
};

declare function xqmid:uri-collection() as xs:anyURI* {
  xqmid:uri-collection(())
};

(:~ The records that hold the words, best first: of the sources named, or of all; at most $top of them. :)
declare function xqmid:search($words as xs:string, $sources as xs:string*, $top as xs:integer?) as element()* {
  let $parameters := (
    "words=" || encode-for-uri($words),
    $sources ! ("source=" || encode-for-uri(.)),
    $top ! ("top=" || .)
  )
  return xqmid:doc("xqmid:search?" || string-join($parameters, "&amp;"))/*/*
};

declare function xqmid:search($words as xs:string, $sources as xs:string*) as element()* {
  xqmid:search($words, $sources, ())
};

declare function xqmid:search($words as xs:string) as element()* {
  xqmid:search($words, (), ())
};

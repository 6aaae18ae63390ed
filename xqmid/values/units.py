"""Units of measure, and the words that scale a number."""

from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from xqmid.values import locales


class Unit(NamedTuple):
    symbol: str
    #: Units of one dimension convert to each other.
    dimension: str
    size: Decimal


#: By dimension, each unit's size, its symbol and its further spellings. Spellings of three letters or more
#: are matched whatever their case, and with a final s or point. An underscore is a space.
_TABLE = {
    "mass": "0.001 mg; 1 g gr gram gramm gramme г гр 克; 1000 kg Kg KG kilo kilogram кг 公斤 千克 ㎏; "
    "1000000 t tonne т 톤; 28.349523125 oz ounce; 453.59237 lb lbs Lb LB pound",
    "length": "0.001 mm мм; 0.01 cm см; 1 m meter metre м 米; 1000 km Km KM kilometer kilometre км 公里 ㎞; "
    '0.0254 in inch inches zoll " ″ 인치; 0.3048 ft feet foot; 0.9144 yd yard; 1609.344 mi mile',
    "area": "1 m² m2 M² M2 ㎡ qm mq kvm sqm sq_m sq._m м² м2 кв.м кв._м 平米 平方米; 1000000 km² km2 sq_km; "
    "0.09290304 ft² sqft sq_ft sq._ft sq.ft sf SF square_feet; 10000 ha hectare га; 4046.8564224 acre ac; "
    "2589988.110336 mi² sq_mi; 3.305785 평 坪",
    "volume": "0.001 ml mL ML cc мл; 0.01 cl; 1 l L liter litre л; 1000 m³ m3; 0.0295735295625 fl_oz fl._oz",
    "time": "1 s sec sek second seconde sekunden сек 초 秒; 60 min minute minuten minuti minuto minut "
    "minuter "
    "mn мин минут минуты 분 分 分钟 分鐘; 3600 h H hr hrs hour std stunde stunden heure hora ora ore "
    "uur ч час "
    "часа часов 시간 時間 小时 小時; 86400 d day tag tage jour día dia д дня дней 天; 604800 week wk "
    "woche wochen",
    "age": "1 month mo monat monate mois meses 개월; 12 year yr yrs jahr jahre ans años anni года лет",
    "data": "1 B byte; 1000 kB KB Kb kb Ko КБ Кб; 1000000 MB Mb mb Mo МБ Мб; 1000000000 GB Gb gb Go ГБ Гб; "
    "1000000000000 TB Tb ТБ; 1024 KiB; 1048576 MiB; 1073741824 GiB",
    "energy": "4.184 kcal calorie ккал; 1 kJ; 3.6 Wh; 3600 kWh",
    "power": "1 W watt Вт; 1000 kW кВт; 735.49875 PS; 745.69987 hp HP",
    "speed": "1 km/h kph км/ч; 1.609344 mph",
    "frequency": "1 Hz; 1000 kHz; 1000000 MHz; 1000000000 GHz",
    "charge": "1 mAh; 1000 Ah",
    "share": "1 % ％",
    "celsius": "1 °C ℃",
    "fahrenheit": "1 °F",
}
_UNITS = {
    spelling.replace("_", " "): Unit(spellings[0].replace("_", " "), dimension, Decimal(size))
    for dimension, units in _TABLE.items()
    for size, *spellings in map(str.split, units.split(";"))
    for spelling in spellings
}
#: By the power of ten, in lower case.
_SCALES = {
    word: 10**power
    for power, words in {
        2: "hundred 백 百",
        3: "k к thousand tsd tausend tys tis rb ribu bin тыс 천 千",
        4: "만 万 萬",
        5: "lac lacs lakh lakhs",
        6: "m mn mm mio mill million millions millionen mln jt juta млн 백만 百万",
        7: "cr crore crores 천만 千万",
        8: "억 亿 億",
        9: "b bn billion mrd mld млрд",
        12: "tn trillion 조 兆",
    }.items()
    for word in words.split()
}


@lru_cache(maxsize=1024)
def find_unit(spelling: str) -> Unit | None:
    """The unit that is spelt so."""
    word = spelling.removesuffix(".")
    long = [word.lower(), word.lower().removesuffix("s")] if len(word) >= 3 else []
    return next((_UNITS[each] for each in (word, *long) if each in _UNITS), None)


def find_scale(word: str, language: str) -> int | None:
    """What the word multiplies the number before it by, as the k of `1.2k` does."""
    word = word.lower().removesuffix(".")
    return locales.scales(language).get(word) or _SCALES.get(word)


def list_units(unit: Unit) -> dict[str, Unit]:
    """By their symbols, the unit and those that a site which uses it may well use too."""
    alike = {each for each in _UNITS.values() if each.dimension == unit.dimension}
    near = (each for each in alike if _is_round(each.size / unit.size) or _is_round(unit.size / each.size))
    return {each.symbol: each for each in sorted(near, key=lambda each: each.size)}


def _is_round(ratio: Decimal) -> bool:
    return ratio == int(ratio) and ratio <= 50_000

"""Tells what a part of a model is from its name, in the languages that models often come in."""

import re
import unicodedata
from colorsys import rgb_to_hsv
from functools import cache
from typing import Any

from bpy.types import Material, Object

# fmt: off
# A word counts whole or in the plural. With a star, it also counts inside a longer word.
_WORDS = {
    "planted": (
        "*grass *lawn turf meadow soil mulch dirt *planter planting flower *flowerbed hedge shrub "
        "bush vegetation water pond pool lake river canal fountain *rasen gras wiese *beet erde "
        "*pflanz hecke wasser teich brunnen herbe gazon pelouse jardiniere eau bassin etang "
        "cesped hierba pasto jardinera parterre agua estanque erba prato aiuola fioriera acqua "
        "grama relva canteiro vijver trawa trawnik woda *газон *трава *клумб вода *草 *芝 *花坛 "
        "*花壇 *植栽 *水面 *水池 *绿地 *잔디 *화단"
    ),
    "road": (
        "road roadway street carriageway highway lane parking driveway railway *cycleway strasse "
        "*fahrbahn *radweg parkplatz route rue chaussee calle carretera calzada strada "
        "carreggiata rua estrada straat rijbaan jezdnia ulica *дорога *проезж *车道 *車道 *道路 "
        "*马路 *도로 *차도"
    ),
    "asphalt": "*asphalt *asfalt tarmac bitume bitumen enrobe *асфальт *沥青 *アスファルト",
    "paved": (
        "*paving *pavement paver paved *sidewalk *footpath *footway *walkway path *pathway "
        "pedestrian plaza promenade *boardwalk deck floor flooring stair step ramp bridge terrace "
        "*cobble *gehweg *fussweg *gehsteig *burgersteig weg wege *pflaster platz *fussboden "
        "*treppe *trottoir pave pavage dallage chemin allee parvis escalier acera *pavimento "
        "*adoquin sendero camino piso *marciapied piazza sentiero calcada passeio stoep "
        "*bestrating *chodnik *тротуар *дорожк *брусчат *плитк *人行道 *铺装 *歩道 *广场 *広場 "
        "*보도"
    ),
    "crossing": (
        "*zebra *crosswalk crossing *fussgangeruberweg *passagepieton *pasodepeatones "
        "*pasopeatonal *attraversamento *striscepedonali *faixadepedestre passadeira *зебра "
        "*斑马线 *人行横道 *横断歩道 *횡단보도"
    ),
    "door": (
        "door *doorleaf tur ture turen tuer *turblatt *schiebetur *glastur *eingangstur porte "
        "vantail puerta porta porte deur drzwi *двер *门 *門 *ドア *扉 문 *출입문"
    ),
    "frame": "frame jamb casing *zarge *rahmen cadre marco telaio kozijn *框 *枠",
    "wall": (
        "*window *curtain wall partition pane mirror sign *fenster wand fenetre mur ventana pared "
        "muro finestra parete janela parede *окно *стена *窗 *窓 *墙 *壁"
    ),
    "sliding": "sliding slide automatic *schiebe *coulissant *corredera *scorrevol *раздвиж",
    "glass": "*glas *glazing verre vitre *vitrage vidrio vetro vidro *стекл *玻璃 *ガラス",
    "escalator": (
        "*escalator *rolltreppe *fahrtreppe *escaleramecanica *escaliermecanique *scalamobile "
        "*escadarolante *roltrap *эскалатор *扶梯 *エスカレータ *에스컬레이터"
    ),
    "seat": (
        "*bench *chair seat seating stool sofa bank *sitzbank *parkbank *stuhl *sessel banc chaise "
        "fauteuil banco banca silla *panchin sedia cadeira stoel lawka *скам *стул *椅 *凳 *ベンチ "
        "*벤치 *의자"
    ),
}
# fmt: on
WALKED, UNKNOWN, AVOIDED = 1, 0, -1


def _plain(text: str) -> str:
    """Return a text in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
    return "".join(each for each in letters if not unicodedata.combining(each))


@cache
def _vocabulary(meaning: str) -> tuple[set[str], list[str]]:
    """Return the words for a meaning that count whole, and those that count anywhere."""
    words = _plain(_WORDS[meaning]).split()
    whole = {word + end for word in words for end in ("", "s", "es")}
    return whole, [word[1:] for word in words if word[0] == "*"]


def means(name: str, meaning: str) -> bool:
    """Tell whether a name has a word for something, such as "door" in "GlassDoor_02"."""
    words = re.findall(r"[^\W\d_]+", _plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    whole, parts = _vocabulary(meaning)
    joined = "".join(words)
    return not whole.isdisjoint(words) or any(part in joined for part in parts)


def hint_of(member: Object, material: Material | None) -> int:
    """Return whether names or a color say that people walk on an object's material, or avoid it."""
    own = material.name if material else ""
    # The name of an object with several materials is less sure to describe each of them.
    is_single = len(member.material_slots) < 2 and member.instance_type == "NONE"
    if means(own, "planted") and not means(own, "paved"):
        return AVOIDED
    for name in (member.name, own) if is_single else (own,):
        if means(name, "paved") != means(name, "planted"):
            return WALKED if means(name, "paved") else AVOIDED
        if means(name, "road") or (name == own and means(name, "asphalt")):
            return AVOIDED
    if is_single and means(member.name, "asphalt"):
        return AVOIDED
    return AVOIDED if material and _is_green(material) else UNKNOWN


def _is_green(material: Any) -> bool:
    """Tell whether a material has the plain color of grass."""
    nodes = material.node_tree.nodes if material.node_tree else ()
    # An input's name may be translated, and its place is not.
    colors = [x.inputs[0].default_value for x in nodes if x.type == "BSDF_PRINCIPLED"]
    shades = [rgb_to_hsv(*color[:3]) for color in (*colors, material.diffuse_color)]
    return any(0.19 < hue < 0.42 and saturation > 0.4 for hue, saturation, _ in shades)

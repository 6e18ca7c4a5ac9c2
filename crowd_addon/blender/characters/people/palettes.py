"""Lists the colors that built-in people wear, as packed sRGB.

Streets are mostly muted, with a few accents. No top is near a skin tone, or it would look bare.
"""

from ..mannequin.wardrobe import MANNEQUIN_PALETTE, Palette
from .person import MANNEQUIN, Bottom, Dress, Top, person_of

# fmt: off
SHIRTS = {
    Dress.CASUAL: (0xE9E5DC, 0x2F4468, 0x5F8FB4, 0x8E2F36, 0x4D7258, 0x2B2D31, 0xB9CBDD, 0x8C9096,
                   0xC99A3C, 0x2F6F72, 0xA8667F, 0x96A58D, 0x55486B, 0xB5483A),
    Dress.OFFICE: (0xF1F0EC, 0xB9CBDD, 0x2B2D31, 0xDCDDE2, 0x2F4468, 0x8FA9C8, 0x6B2A35, 0x8C9096),
    Dress.SUMMER: (0xF1F0EC, 0x6FA8CF, 0xD8584A, 0xE6C659, 0x2F4468, 0x8DC0AE, 0xD98CA3, 0xE9E5DC,
                   0x2F8A8A, 0xB9CBDD, 0x6E9150, 0x2B2D31),
    Dress.WINTER: (0x2B2D31, 0x8C9096, 0x6B2A35, 0x2F4468, 0xD8D2C4, 0x3F5747),
}
OUTERWEAR = (
    0x24262A, 0x2A3650, 0x555A3E, 0x9C7F55, 0x5C6068, 0x6B2A35, 0x4A6485, 0x4B392E, 0x2F4F48,
    0xB7B1A3, 0xA33A32,
)
SUITS = (0x22252C, 0x263250, 0x4A4D55, 0x6F737B, 0x33466B)
TROUSERS = {
    Dress.CASUAL: (0x2C3A55, 0x202226, 0x4A6485, 0x9C8E74, 0x43464C, 0x1F2940, 0x50553F, 0x7A8FA8),
    Dress.OFFICE: (0x202226, 0x43464C, 0x1F2940, 0x6F737B, 0x9C8E74),
    Dress.SUMMER: (0x7A8FA8, 0xB9B09A, 0x2C3A55, 0xE4E1D8, 0x4A6485, 0x68704F, 0x2B2D31),
    Dress.WINTER: (0x202226, 0x2C3A55, 0x43464C, 0x1F2940, 0x463A33),
}
SKIRTS = (0x202226, 0x2C3A55, 0x6B2A35, 0x4A6485, 0x3F5747, 0x6F737B, 0xB08A3E)
LEATHER_SHOES = ((0x1C1C1E, 0x161616), (0x553723, 0x161616), (0x2E211A, 0x161616))
HOSE = (0x463A33, 0x2E2A26, 0x5A4A38, 0x3B3D36)
IRON = (0x8E9299, 0x767A80, 0xA0A4AA)
GRAYING = (0xA5A29D, 0x6F6D6B)  # among the mannequin's hair colors
GRAY_HAIR = (0xB9B6B0, 0x8B8884, 0xDAD8D3)
# fmt: on
_OUTER = (Top.JACKET, Top.PUFFER, Top.COAT)


def palette_of(number: int) -> Palette:
    """Return the colors that the person with a number may wear."""
    if number == MANNEQUIN:
        return MANNEQUIN_PALETTE
    person, plain = person_of(number), MANNEQUIN_PALETTE
    if person.dress == Dress.SOLDIERS:
        return plain._replace(
            tops=OUTERWEAR, trousers=HOSE, shoes_and_soles=LEATHER_SHOES, accessories=IRON
        )
    shirts, is_suit = SHIRTS[person.dress], person.top == Top.SUIT
    is_smart = person.dress in (Dress.OFFICE, Dress.WINTER) or person.who.age == "older"
    heads = tuple(each for each in plain.skin_and_hair if each[1] not in GRAYING)
    if person.who.age == "older":
        heads = tuple((skin, GRAY_HAIR[at % 3]) for at, (skin, _) in enumerate(heads))
    return plain._replace(
        tops=SUITS if is_suit else OUTERWEAR if person.top in _OUTER else shirts,
        trousers=()
        if is_suit
        else SKIRTS
        if person.bottom == Bottom.SKIRT
        else TROUSERS[person.dress],
        shoes_and_soles=LEATHER_SHOES if is_smart else plain.shoes_and_soles,
        skin_and_hair=heads,
        shirts=shirts[:2] if is_suit else shirts,
    )

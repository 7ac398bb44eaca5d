"""Names and text with the lengths and repetition of a real game's."""

NOUNS = """Ability Achievement Actor Agent Ammo Anchor Animation Arena Armor Asset Audio Avatar
    Banner Battle Binding Bone Bonus Boss Bounds Buffer Building Bullet Bundle Button Cache Camera
    Canvas Card Channel Chapter Character Chat Chest Clip Collider Color Combo Config Cooldown
    Currency Curve Damage Deck Dialog Dungeon Effect Enemy Energy Entity Event Formation Frame
    Friend Gacha Gate Grid Guild Health Hero Icon Index Input Inventory Item Label Layer Layout
    Level Light Lobby Loot Mail Map Marker Match Material Menu Mesh Message Mission Monster Node
    Offer Packet Panel Particle Party Path Pet Player Popup Portal Position Profile Quest Raid Rank
    Recipe Reward Room Rotation Scene Score Season Session Shader Shield Shop Skill Slot Sound
    Speed Sprite Stage State Stream Target Terrain Texture Tile Timer Token Tower Trigger Tutorial
    Unit Vehicle Volume Wave Weapon Window World Zone""".split()
VERBS = """Add Apply Begin Bind Build Calculate Can Cancel Check Clear Close Create Draw End Find
    Get Handle Has Hide Init Is Load Move On Open Parse Play Read Refresh Register Remove Request
    Reset Save Select Send Set Show Spawn Start Stop TryGet Update Validate Write""".split()
ROLES = """Adapter Behaviour Builder Component Context Controller Data Entry Factory Handler Helper
    Info Loader Manager Model Presenter Provider Request Response Service Settings System Table
    View""".split()
FILLERS = "the a of to is not for with cannot must be was {0} {1} failed missing invalid".split()


def skewed(chance, items):
    """One of the items; the first tenth of them get half the draws."""
    return items[int(len(items) * chance.random() ** 3.3)]


def nouns(chance, most):
    return "".join(chance.choices(NOUNS, k=chance.randint(1, most)))


def type_name(chance):
    return nouns(chance, 3) + chance.choice(ROLES)


def method_name(chance):
    return chance.choice(VERBS) + nouns(chance, 2)


def variable_name(chance):
    name = nouns(chance, 2)
    return name[0].lower() + name[1:]


def literal(chance):
    style = chance.random()
    if style < 0.4:
        return nouns(chance, 3)
    if style < 0.6:
        return "/".join(chance.choices(NOUNS, k=3)).lower() + f"_{chance.randrange(100):02}"
    sentence = " ".join(chance.choice(FILLERS if at % 2 else NOUNS)
                        for at in range(chance.randint(3, 12)))
    return f'"{sentence}" はありません\n' if style > 0.97 else sentence

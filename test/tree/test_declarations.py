"""`signature:` lines, and the constants and default values in them."""

import pytest

from fixture import (attribute, attribute_class, build, declare, enum, field, method, prop,
                     small_game)
from harness import cat, keys, run

SCRIPTS = "images/Assembly-CSharp.dll"
SIGNATURES = {
    "Game.Boss/type": "public sealed class Boss : Player, IDisposable, IComparable<Boss>",
    "Game.Boss/Respawn.method": "public sealed override void Respawn()",
    "Game.Boss/CompareTo.method": "public int CompareTo(Boss other)",
    "Game.Status/type": "public enum Status : byte",
    "Game.Status/Helpless.field": "public const Status Helpless = 6",
    "Game.DeathHandler/type": "public delegate void DeathHandler(Player player, DamageKind cause)",
    "Game.Pool-1/type": "public class Pool<T> : IEnumerable<T> where T : Unit, IDamageable, new()",
    "Game.Pool-1/Map-1.method":
        "public TResult Map<TResult>(Func<T, TResult> map) where TResult : struct",
    "Game.Player/ctor.method": "public void .ctor()",
    "Game.Player/TakeDamage.method":
        "public override bool TakeDamage(int amount, DamageKind kind = DamageKind.Melee)",
    "Game.Player.Inventory/Item.property": "public string Item[int index] { get; set; }",
    "Game.Grid/Changed.event": "public static event Action Changed",
    "Game.Grid/At.method": "public ref int At(int x, int y)",
    "Game.Grid/TryFind.method":
        "public bool TryFind(in Point from, ref int budget, out Point found)",
    "Game.Grid/Fill.method": "public void Fill(string label = \"none\", char mark = 'x', "
                             "bool wrap = true, long limit = -1, Point start = default)",
    "Game.Native/getpid.method": "public static extern int getpid()",
    "Game.Constants/Missing.field": "public const float Missing = float.NaN",
    "Game.Constants/Lowest.field": "public const int Lowest = -2147483648",
    "Game.Constants/Nothing.field": "public const string Nothing = null",
    "Game.Constants/Greeting.field": 'public const string Greeting = "Grüße, \\"世界\\" 🎮\\n"',
    "Game.Constants/Usual.field": "public const DamageKind Usual = DamageKind.Fire",
    "Game.Constants/Unnamed.field": "public const DamageKind Unnamed = (DamageKind)42",
    "Game.Constants/Both.field": "public const Status Both = Status.Burning | Status.Stunned",
}
FROM_ATTRIBUTES = {
    "Game.Extensions/IsDead.method": "public static bool IsDead(this Player player)",
    "Game.Player/Hit@Vector3,DamageKindArray.method":
        "public void Hit(Vector3 from, params DamageKind[] kinds)",
}


def signature(path, *inputs):
    return keys(f"{SCRIPTS}/{path}", *inputs)["signature"]


@pytest.mark.parametrize("version", ["16", "24.0", "27.2", "31.1", "112"])
def test_signatures(version, tmp_path):
    run("--extract", tmp_path, "--only", SCRIPTS, build(version=version))
    expected = SIGNATURES if version == "16" else SIGNATURES | FROM_ATTRIBUTES
    for path, text in expected.items():
        assert (tmp_path / SCRIPTS / path).read_text().split("\n")[0] == f"signature: {text}"


def test_without_the_binary_a_field_has_a_value_but_no_modifier(sample):
    found = keys(f"{SCRIPTS}/Game.Constants/Usual.field", sample.metadata_path)
    assert (found["signature"], found["inferred"]) == ("DamageKind Usual = DamageKind.Fire", "type")


def test_modifiers_that_are_stored_as_attributes():
    readonly = [attribute("IsReadOnly")]
    game = build(small_game(
        attribute_class("System.Runtime.CompilerServices.IsByRefLike"),
        declare("public struct Game.View", attributes=[*readonly, attribute("IsByRefLike")]),
        declare("public class Game.Row",
                method("public ref int At()", return_attributes=readonly))))
    assert signature("Game.View/type", game) == "public readonly ref struct View"
    assert signature("Game.Row/At.method", game) == "public ref readonly int At()"


def test_a_property_is_as_visible_as_its_widest_accessor():
    level = prop("public int Level", set=[])
    level.get.modifiers = "protected special"
    game = build(small_game(declare("public class Game.Tank", level)))
    assert signature("Game.Tank/Level.property", game.metadata_path) == (
        "public int Level { protected get; set; }")


FLAGS = [attribute("Flags")]
NAMED = [
    ("Kind", 1, "Kind.First"),  # not its later alias
    ("Kind", 3, "(Kind)3"),
    ("Kind", -1, "Kind.Unknown"),
    ("Kind", -7, "(Kind)(-7)"),
    ("Mask", 0, "(Mask)0"),
    ("Mask", 7, "Mask.Both | Mask.C"),
    ("Mask", 5, "Mask.A | Mask.C"),
    ("Mask", 0x11, "Mask.A | (Mask)16"),
    ("Mask", 0x30, "(Mask)48"),
    ("Mask", -0x7ffe, "Mask.B | Mask.Sign"),
    ("Mask", -0x7ff0, "Mask.Sign | (Mask)16"),
    ("Plain", -2, "(Plain)(-2)"),
    ("Wide", 2 ** 63 + 1, "Wide.Low | Wide.Top"),
]


@pytest.mark.parametrize("version", ["24.5", "31.1"])
def test_enum_values_by_name(version):
    game = build(small_game(
        enum("public enum Game.Kind", {"First": 1, "Alias": 1, "Second": 2, "Unknown": -1}),
        enum("public enum Game.Mask : short", {"A": 1, "B": 2, "Both": 3, "C": 4, "Sign": -0x8000},
             attributes=FLAGS),
        enum("public enum Game.Plain", {"A": 1, "B": 2}, attributes=FLAGS),
        enum("public enum Game.Wide : ulong", {"Low": 1, "Top": 2 ** 63}, attributes=FLAGS),
        declare("public struct System.Nullable<T> where T : struct"),
        declare("public class Game.Values",
                *(field(f"public const {kind} v{i} = {value}")
                  for i, (kind, value, _) in enumerate(NAMED)),
                method("public void Pick(Nullable<Kind> kind = null)"))), version)
    source = cat("source/Assembly-CSharp.dll/Game.Values.cs", game)
    for i, (kind, _, text) in enumerate(NAMED):
        assert f"public const {kind} v{i} = {text};\n" in source
    assert "Pick(Nullable<Kind> kind = null)" in source


def test_flags_are_found_among_thousands_of_other_constants():
    values = {"Low": 1, "High": 1 << 20} | {f"N{i}": 1 << 20 | i << 2 | 2 for i in range(3000)}
    game = build(small_game(
        enum("public enum Game.Huge", values, attributes=FLAGS),
        declare("public class Game.Values",
                field(f"public const Huge exact = {values['N2500']}"),
                field(f"public const Huge mixed = {1 << 20 | 1 << 19 | 1}"))))
    assert signature("Game.Values/exact.field", game.metadata_path) == "Huge exact = Huge.N2500"
    assert signature("Game.Values/mixed.field", game.metadata_path) == (
        "Huge mixed = Huge.Low | Huge.High | (Huge)524288")

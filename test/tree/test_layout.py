"""layout/: fields by offset and the vtable by slot."""

import pytest

from fixture import build, declare, field, small_game
from harness import keys

LAYOUT = "layout/Assembly-CSharp.dll"


def test_inherited_fields_statics_and_slots(sample):
    boss = keys(f"{LAYOUT}/Game.Boss", sample)
    assert boss.all("field") == [
        "0x10 8 System.IntPtr UnityEngine.Object::m_CachedPtr",
        "0x18 4 int Game.Player::health",
        "0x1c 12 UnityEngine.Vector3 Game.Player::position",
        "0x28 8 Game.Player.Inventory Game.Player::inventory",
        "0x30 8 Game.DeathHandler Game.Player::Died",
        "0x38 1 byte Game.Boss::phase",
        "0x40 8 double Game.Boss::rage"]
    assert boss["size"] == "72" and "static" not in boss and "inferred" not in boss
    assert boss.all("slot")[1] == "1 Game.Boss::Finalize()"
    assert boss.all("slot")[4:6] == ["4 Game.Boss::Respawn()",
                                     "5 Game.Player::TakeDamage(int, DamageKind)"]
    assert boss.all("interface") == ["6 Game.IDamageable", "8 System.IDisposable",
                                     "9 System.IComparable<Game.Boss>"]
    player = keys(f"{LAYOUT}/Game.Player", sample)
    assert player["static"] == "0x0 8 Game.Player Game.Player::Current"
    assert player["thread"] == "0x0 8 long Game.Player::ticks"


def test_abstract_and_interface_methods_have_their_slots(sample):
    assert "4 Game.Unit::Respawn()" in keys(f"{LAYOUT}/Game.Unit", sample).all("slot")
    assert keys(f"{LAYOUT}/Game.IDamageable", sample).pairs == [
        ("slot", "0 Game.IDamageable::TakeDamage(int, DamageKind)"),
        ("slot", "1 Game.IDamageable::get_IsAlive()")]


def test_packing_explicit_layout_and_inline_arrays():
    built = build(version="106.0")
    packet = keys(f"{LAYOUT}/Game.Packet", built)
    assert (packet["size"], packet["packing"]) == ("7", "1")
    assert [line.split()[0] for line in packet.all("field")] == ["0x0", "0x1", "0x5"]
    bits = keys(f"{LAYOUT}/Game.Bits", built)
    assert bits["layout"] == "explicit"
    assert [line.split()[0] for line in bits.all("field")] == ["0x0", "0x0", "0x3"]
    four = keys(f"{LAYOUT}/Game.Four", built)
    assert (four["size"], four["inline-array"]) == ("16", "4")


def generic_game():
    return small_game(
        declare("public struct Pair<A, B>", field("public A first"), field("public B second")),
        declare("public class Holder<T>", field("public byte tag"), field("public T value"),
                field("public Pair<byte, T> pair"), field("public int after")),
        declare("public class Longs : Holder<long>", field("public byte last")))


@pytest.mark.parametrize("target, expected", [
    ("elf-x86_64", ["0x10 1", "0x18 8", "0x20 16", "0x30 4", "0x34 1"]),
    ("elf-arm", ["0x8 1", "0x10 8", "0x18 16", "0x28 4", "0x2c 1"]),
    ("elf-x86", ["0x8 1", "0xc 8", "0x14 12", "0x20 4", "0x24 1"])])
def test_fields_of_a_generic_base_are_computed_and_marked(target, expected):
    longs = keys(f"{LAYOUT}/Longs", build(generic_game(), target=target))
    assert [" ".join(line.split()[:2]) for line in longs.all("field")] == expected
    assert longs.all("field")[2].endswith(" Pair<byte, long> Holder<long>::pair")
    assert longs["inferred"] == "offset"


def test_a_generic_definition_has_offsets_only_until_one_depends_on_an_argument():
    built = build(generic_game())
    holder = keys(f"{LAYOUT}/Holder-1", built)
    assert holder.all("field") == ["0x10 1 byte Holder<T>::tag", "- - T Holder<T>::value",
                                   "- - Pair<byte, T> Holder<T>::pair", "- 4 int Holder<T>::after"]
    assert "size" not in holder
    assert "offset" not in keys("images/Assembly-CSharp.dll/Holder-1/tag.field", built)


def test_the_packing_that_old_converters_give_every_explicit_layout_is_not_applied():
    game = small_game(
        declare("public explicit struct Colour", field("public int rgba", offset=0)),
        declare("public class Holder<T>", field("public byte tag"), field("public Colour colour")))
    built = build(game, version="27.1")
    row = built.type("Colour").index
    bits = built.cell("typeDefinitions", row, "bitfield")
    built = built.patch("typeDefinitions", row, "bitfield", bits | 1 << 6)
    assert keys(f"{LAYOUT}/Holder-1", built).all("field")[1].startswith("0x14 4 ")
    assert "packing" not in keys(f"{LAYOUT}/Colour", built)


def test_the_metadata_alone_gives_slots_and_no_offsets(sample):
    boss = keys(f"{LAYOUT}/Game.Boss", sample, "-onobinary")
    assert not {"field", "static", "size"} & set(boss)
    assert "4 Game.Boss::Respawn()" in boss.all("slot")

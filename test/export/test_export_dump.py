"""export/dump.cs"""

import re

import pytest

from dumper import FILES, dump_block
from fixture import Instance, VERSIONS, build, declare, field, method, small_game
from harness import cat, lines, ls, run


def place(symbol):
    return f"RVA: 0x{symbol.rva:X} Offset: 0x{symbol.offset:X} VA: 0x{symbol.va:X}"


def test_the_files_are_listed_but_not_in_a_stable_view(sample):
    assert ls("export", sample)[:4] == FILES
    run("--ls", "export", "-ostable", sample, status=1)


def test_a_mount_serves_the_same_bytes(sample, sample_mount):
    for name in FILES:
        assert (sample_mount / "export" / name).read_text() == cat(f"export/{name}", sample)


def test_images_and_an_empty_type(sample):
    first = sample.model.images[2].types[0].index
    assert lines(cat("export/dump.cs", sample))[2:8] == [
        f"// Image 2: Assembly-CSharp.dll - {first}",
        f"// Image 3: __Generated - {sample.model.images[3].types[0].index}", "", "// Namespace: ",
        "internal class <Module> // TypeDefIndex: 0", "{}"]


def test_a_class(sample):
    block = dump_block("Player", sample)
    assert block[:22] == [
        "// Namespace: Game",
        "[RequireComponent(typeof(Health))]",
        f"public class Player : Unit, IDamageable // TypeDefIndex: {sample.type('Player').index}",
        "{",
        "\t// Fields",
        "\t[SerializeField]",
        "\tprivate int health; // 0x18",
        "\tpublic Vector3 position; // 0x1C",
        "\tprivate readonly Player.Inventory inventory; // 0x28",
        "\t[CompilerGenerated]",
        "\tprivate DeathHandler Died; // 0x30",
        "\tpublic static Player Current; // 0x0",
        "\t[ThreadStatic]",
        "\tinternal static long ticks; // 0x80000000",
        "",
        "\t// Properties",
        "\tpublic bool IsAlive { get; }",
        "\tpublic string Name { get; set; }",
        "",
        "\t// Methods",
        "",
        f"\t// {place(sample.address('Player::add_Died'))}"]
    at = block.index('\t[Obsolete("use Hit")]')
    assert block[at + 1:at + 3] == [
        f"\t// {place(sample.address('Player::TakeDamage'))} Slot: 5",
        "\tpublic override bool TakeDamage(int amount, DamageKind kind = DamageKind.Melee) { }"]


def test_members_and_values(sample):
    found = {line.strip() for line in lines(cat("export/dump.cs", sample))}
    assert found >= {
        "public int y; // 0x4",
        "public byte value__; // 0x0",
        "public const Status Helpless = 6;",
        "public const Status Both = Status.Burning | Status.Stunned;",
        "public const bool Yes = True;",
        r"public const char Letter = '\xdf';",
        "public const ulong Stars = 18446744073709551615;",
        "public const float Missing = NaN;",
        "public const string Nothing = null;",
        'public const string Greeting = "Grüße, \\"世界\\" \U0001F3AE\\n";',
        "public abstract void Respawn();",
        "// RVA: -1 Offset: -1 Slot: 4",
        "public sealed override void Respawn() { }",
        "public static extern int getpid() { }",
        "private static string FastAllocateString(int length) { }",
        "public static void Show(string reason = null) { }",
        "public bool TryFind(in Point from, ref int budget, out Point found) { }",
        "public ref int At(int x, int y) { }",
        "[Serializable]",
        '[Note("why", Priority = 3, Author = "Ann")]',
        "[Note(new[] { 1, 2, 3 }, new[] { DamageKind.Fire, DamageKind.Poison }, "
        'new[] { 1, "two", DamageKind.Poison, null, typeof(int) })]'}
    [offset] = re.findall(r"long Magic /\*Metadata offset 0x(\w+)\*/; //", "\n".join(found))
    assert sample.metadata[int(offset, 16):][:8] == b"IL2CPPFS"


def test_reals_are_written_as_dotnet_does():
    cases = [("float", 1e-5, "1E-05"), ("float", 1e-4, "0.0001"), ("float", 1.5e-7, "1.5E-07"),
             ("float", 1e8, "100000000"), ("float", 2147483648.0, "2.1474836E+09"),
             ("double", 1e16, "10000000000000000"), ("double", 1e17, "1E+17"),
             ("double", -0.0, "-0"), ("double", float("-inf"), "-Infinity")]
    built = build(small_game(declare("public class Reals", *(
        field(f"public const {kind} v{at}", value=value)
        for at, (kind, value, _) in enumerate(cases)))))
    block = "\n".join(dump_block("Reals", built.metadata_path, "-q"))
    assert re.findall(r" = (.*);", block) == [text for _, _, text in cases]


@pytest.mark.parametrize("version", VERSIONS)
def test_every_version(version):
    built = build(version=version)
    text = cat("export/dump.cs", built)
    assert (f"\t// {place(built.address('Player::Update'))}\n"
            "\tprivate void Update() { }\n") in text
    assert ("\tpublic virtual T Take() { }\n\t/* GenericInstMethod :\n\t|\n"
            f"\t|-{place(built.address('Pool<Player>::Take'))}\n"
            "\t|-Pool<Player>.Take\n\t*/\n") in text
    assert text.count("// TypeDefIndex: ") == len(built.model.types) and "// error" not in text
    number = built.version.number
    attribute = ("// Fields" if number < 21 else r"\[SerializeField\]" if number >= 29 else
                 r"\[SerializeField\w*\] // RVA: 0x\w+ Offset: 0x\w+ VA: 0x\w+")
    assert re.search(rf"\t{attribute}\n\tprivate int health; // 0x18\n", text)


@pytest.mark.parametrize("target", ["pe-x86_64", "macho-arm64", "dump-arm64"])
def test_addresses_count_from_the_image_base(target):
    built = build(target=target)
    assert f"\t// {place(built.address('Player::Update'))}" in dump_block("Player", built)


@pytest.mark.parametrize("target, bit", [("elf-thumb", 1), ("macho-thumb", 0)])
def test_the_thumb_bit_stays_only_in_elf(target, bit):
    built = build(target=target)
    text = cat("export/dump.cs", built)
    for name in "Player::Update", "Pool<Player>::Take":
        assert f"RVA: 0x{built.address(name).rva + bit:X} " in text


def test_metadata_alone_claims_no_address_offset_or_modifier(sample):
    block = dump_block("Player", sample.metadata_path, "-q")
    assert "\tint health; // inferred: type" in block and "\t// Slot: 5" in block
    assert not re.search("RVA|0x|GenericInstMethod", "\n".join(block))


def test_damage_is_marked_and_spoils_nothing_else(sample):
    damaged = sample.patch("fields", sample.field("Player::health").index, "name", 0x7FFFFFF0)
    pairs = zip(lines(cat("export/dump.cs", sample)), lines(cat("export/dump.cs", damaged)),
                strict=True)
    assert [new for old, new in pairs if old != new] == [
        "\tprivate int ?; // 0x18 // error: damaged"]


def test_instances_are_grouped_by_address_across_chunks():
    count = 1500
    shared = ["List<object>::Add", "List<int>::Add", None]
    built = build(small_game(
        *(declare(f"public interface I{at}") for at in range(count)),
        declare("public class Last", method("public void Run()")),
        instances=[Instance("List<int>::Add"), *(
            Instance(f"List<I{at}>::Add", shared[at % 3], compiled=at % 3 < 2)
            for at in range(count))]))
    block = "\n".join(dump_block("List<T>", built))
    [comment] = re.findall(r"Add\(T item\) { }\n\t/\* GenericInstMethod :\n(.*?)\t\*/", block, re.S)
    groups = {group.split("\n")[0]: re.findall(r"List<I(\d+)>", group)
              for group in comment.split("\t|\n\t|-")[1:]}
    assert comment.count("RVA") == 3 and groups == {
        place(built.address(name)) if name else "RVA: -1 Offset: -1":
        [str(at) for at in range(first, count, 3)] for first, name in enumerate(shared)}
    names = re.findall(r'"Name": "[\w.]*List\\u003C(\w+)', cat("export/script.json", built))
    assert names == ["object", "int", *(f"I{at}" for at in range(count) if at % 3 < 2)]

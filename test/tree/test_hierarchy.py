"""Ancestors, overrides, generic instances and runtime generic contexts."""

import pytest

from fixture import Instance, build, declare, field, method, small_game
from harness import keys, table

SCRIPTS = "images/Assembly-CSharp.dll"


def test_bases_and_interfaces_are_transitive(sample):
    boss = keys(f"{SCRIPTS}/Game.Boss/type", sample)
    assert boss.all("inherits")[:3] == ["Game.Player", "Game.Unit", "UnityEngine.MonoBehaviour"]
    assert boss.all("inherits")[-1] == "object"
    assert boss.all("implements") == ["System.IDisposable", "System.IComparable<Game.Boss>",
                                      "Game.IDamageable"]


def test_ancestors_carry_their_generic_arguments():
    game = small_game(
        declare("public interface IBag<T>"),
        declare("public interface IShelf<T> : IBag<T[]>"),
        declare("public class Base<A, B> : IShelf<B>"),
        declare("public class Middle<T> : Base<int, List<T>>, IBag<List<T>[]>"),
        declare("public class Leaf : Middle<string>"))
    leaf = keys(f"{SCRIPTS}/Leaf/type", build(game))
    strings = "System.Collections.Generic.List<string>"
    assert leaf.all("inherits") == ["Middle<string>", f"Base<int, {strings}>", "object"]
    assert leaf.all("implements") == [f"IBag<{strings}[]>", f"IShelf<{strings}>"]


def test_a_type_may_derive_from_an_instance_of_its_own_nested_type():
    game = small_game(declare("public class B<T>"),
                      declare("public class A<T> : B<A.N<T>>", declare("public class N")))
    assert keys(f"{SCRIPTS}/A-1/type", build(game)).all("inherits") == ["B<A.N<T>>", "object"]


def test_a_base_that_only_the_binary_names_is_marked(sample):
    assert keys(f"{SCRIPTS}/Game.PlayerPool/type", sample, "-onobinary").all("inherits") == ["?"]


@pytest.mark.parametrize("version", ["16", "24.1", "31.1", "106.1", "112"])
def test_overrides_name_base_and_interface_methods(version):
    built = build(version=version)
    expected = {
        "Game.Boss/Respawn": ["Game.Player::Respawn()", "Game.Unit::Respawn()"],
        "Game.Player/TakeDamage": ["Game.Unit::TakeDamage(int, DamageKind)",
                                   "Game.IDamageable::TakeDamage(int, DamageKind)"],
        "Game.Boss/System.IDisposable.Dispose": ["System.IDisposable::Dispose()"],
        "Game.Boss/CompareTo": ["System.IComparable<T>::CompareTo(T)"],
        "Game.Boss/Finalize": ["System.Object::Finalize()"],
        "Game.Unit/TakeDamage": [],
        "Game.Player/Update": [],
    }
    assert {path: keys(f"{SCRIPTS}/{path}.method", built).all("overrides")
            for path in expected} == expected


def test_a_new_slot_and_an_interface_implemented_again_override_nothing_of_the_base():
    game = small_game(
        declare("public interface IRun", method("void Run()")),
        declare("public class First : IRun", method("public void Run()"),
                method("public virtual void Walk()")),
        declare("public class Second : First, IRun", method("public void Run()"),
                method("public virtual void Walk()")))
    built = build(game)
    assert keys(f"{SCRIPTS}/Second/Run.method", built).all("overrides") == ["IRun::Run()"]
    assert keys(f"{SCRIPTS}/Second/Walk.method", built).all("overrides") == []


@pytest.mark.parametrize("version", ["24.1", "24.5", "27.2", "31.1", "108"])
def test_generic_contexts_are_resolved_to_names(version):
    built = build(version=version)
    generic = "System.Collections.Generic"
    assert keys(f"images/mscorlib.dll/{generic}.List-1/type", built).all("rgctx") == [
        "0 class T[]", f"1 method {generic}.List<T>::Add(T)", "2 type T", "3 array T"]
    expected = ["0 method System.Func<T, TResult>::Invoke(T)"]
    if built.version.number >= 29:
        expected.append("1 constrained TResult System.Object::ToString()")
    assert keys(f"{SCRIPTS}/Game.Pool-1/Map-1.method", built).all("rgctx") == expected


def test_instances_are_counted_and_the_first_32_listed():
    types = [declare(f"public struct S{number}", field("public int x")) for number in range(40)]
    game = small_game(declare("public class Box<T>", method("public void Put(T item)")), *types,
                      instances=[*(Instance(f"Box<S{number}>::Put") for number in range(40)),
                                 Instance("Box<int>::Put", compiled=False)])
    built = build(game)
    put = keys(f"{SCRIPTS}/Box-1/Put.method", built)
    assert "va" not in put and put["instances"] == "40"
    assert put.all("instance") == [
        f"{built.address(f'Box<S{number}>::Put').va:#x} Box<S{number}>::Put(S{number})"
        for number in range(32)]
    assert sum(row["name"] == "Put" for row in table("generics", built)) == 40


def test_thunk_invoker_and_shared_body(sample):
    length = keys(f"{SCRIPTS}/Game.Point/Length.method", sample)
    code = sample.code("Point::Length")
    assert [int(length[key], 16) for key in ("va", "thunk", "invoker")] == [
        sample.symbol(each).va for each in (code.body, code.thunk, code.invoker)]
    assert "shared" not in length
    assert keys(f"{SCRIPTS}/Game.Health/Clear.method", sample)["shared"] == "2"

"""Code that several methods, or all instances of a generic one, have in common."""

from bodies import bodies, body
from fixture import declare, field
from fixture.games.arena.code import code

ANY = "__Il2CppFullySharedGenericAny"
# Fully shared code gets a struct's address or an object, and asks the class for its size.
COPY_ITEM = """
    Class *klass = `class T`;
    const uint32_t size = klass->stack_slot_size;
    #ifdef _WIN32 /* the fixture has no __chkstk */
    char copy[64];
    #else
    void *copy = __builtin_alloca(size);
    #endif
    bool is_value = ((int32_t *)((void **)klass + 5))[0] < 0;
    __builtin_memcpy(copy, is_value ? (void *)item.value : &item, size);
    asm volatile("" : : "r"(copy) : "memory");
"""
ONLY_NEW = {"*-24.5-*": None}

test_fully_shared = bodies(
    declare("public struct Sharing.__Il2CppFullySharedGenericAny", field("public IntPtr value")),
    declare("public class Sharing.Shelf<T>", field("public T[] items"),
            body("public void Put(int index, T item)", f"""
                #if VERSION >= 290
                {COPY_ITEM}
                auto array = live(self->items);
                if ((uint32_t)index >= (uint32_t)array->length)
                    runtime_throw_bounds();
                __builtin_memcpy((char *)array->items + array->klass->element_size * index, copy,
                                 size);
                #endif""", "items[index] = item;", ONLY_NEW)),
    declare("public class Sharing.Keeper",
            code(f"public static void Use(Shelf<{ANY}> shelf)",
                 f"`Shelf<{ANY}>::Put`(shelf, 0, {{}});")))

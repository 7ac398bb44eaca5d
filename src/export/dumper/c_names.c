#include "export/dumper/c_names.h"

#include "base/memory.h"
#include "export/dumper/quoting.h"

enum treatment {
	PREFIXED,
	SURROUNDED,
};

static const struct {
	enum treatment treatment;
	const char *words; /* each followed by a space */
} reserved_words[] = {
	/* C and C++ */
	{ PREFIXED,
	  "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
	  "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
	  "consteval constexpr constinit continue decltype default delete do double dynamic_cast "
	  "else enum explicit export extern false float for friend goto if inline int long mutable "
	  "namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
	  "register reinterpret_cast requires restrict return short signed sizeof static "
	  "static_assert static_cast struct switch template this thread_local throw true try "
	  "typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while "
	  "xor xor_eq _Alignas _Alignof _Atomic _Bool _Complex _Generic _Noreturn _Pragma "
	  "_Static_assert _Thread_local " },
	/* Compilers and disassemblers */
	{ PREFIXED,
	  "_ _alignof _asm _cdecl _cs _declspec _ds _fastcall _inline _int8 _int16 _int32 _int64 "
	  "_stdcall _thiscall _uuidof __alignof __asm __cdecl __const __cplusplus __declspec "
	  "__except __fastcall __finally __inline __int8 __int16 __int32 __int64 __int128 "
	  "__interface __leave __null __restrict __stdcall __super __thiscall __thread __try "
	  "__packed __ptr32 __ptr64 __readableTo __unaligned __w64 "
	  "__typeof __uuidof __volatile flat interrupt i386 linux unix NULL SIZE_MAX _WIN32 _WIN64 " },
	{ SURROUNDED, "far near " },
	/* The header itself, and the member that its converters add */
	{ PREFIXED, "klass monitor super Il2CppObject MethodInfo size_t intptr_t uintptr_t int8_t "
	            "int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t " },
};

static void destroy_reserved(void *reserved)
{
	map_deinit(reserved);
	free(reserved);
}

static void *create_reserved(const void *view)
{
	struct map *reserved = memory_new(struct map, 1);

	(void)view;
	for (size_t i = 0; reserved && i < ARRAY_SIZE(reserved_words); i++) {
		for (struct span rest = span_of(reserved_words[i].words); rest.size;) {
			struct span word = span_first(rest, span_find_byte(rest, ' '));
			uint32_t *slot = map_slot(reserved, hash_bytes(word));
			if (slot)
				*slot = reserved_words[i].treatment;
			rest = span_from(rest, word.size + 1);
		}
	}
	return reserved;
}

static struct lazy_kind reserved_kind = { .create = create_reserved, .destroy = destroy_reserved };

void c_names_init(struct c_names *names, const struct view *view)
{
	static const struct map nothing;
	const struct map *reserved = view_index(view, &reserved_kind);

	*names = (struct c_names){ .reserved = reserved ? reserved : &nothing };
}

void c_names_deinit(struct c_names *names)
{
	map_deinit(&names->taken);
}

void c_names_restart(struct c_names *names)
{
	map_clear(&names->taken);
}

/* False if it was taken already. */
static bool take(struct c_names *names, uint64_t hash)
{
	uint32_t *slot = map_slot(&names->taken, hash);

	if (slot && *slot != MAP_ABSENT)
		return false;
	if (slot)
		*slot = 0;
	return true;
}

void c_names_take(struct c_names *names, const char *name)
{
	take(names, hash_bytes(span_of(name)));
}

/* Such as __LINE__ and the limits of <stdint.h>. */
static bool could_be_a_macro(struct span name)
{
	if (span_starts_with(name, "__"))
		return span_starts_with(name, C_NAMES_PADDING) ||
		       (name.size > 4 && name.data[2] > '9' && name.data[2] != '_' &&
		        span_ends_with(name, "__"));
	return (span_starts_with(name, "INT") || span_starts_with(name, "UINT")) &&
	       (span_ends_with(name, "_MAX") || span_ends_with(name, "_MIN"));
}

/*
 * Ghidra's C grammar reads these words as keywords after any number of underscores, so one more in
 * front does not help. Returns what to append to such a name, or NULL for any other.
 */
static const char *ghidra_suffix(struct span name)
{
	static const struct {
		const char *word;
		bool needs_leading;
		bool takes_trailing;
	} keywords[] = {
		{ "asm", false, true },         { "attribute", true, true },
		{ "based", true, false },       { "cdecl", true, false },
		{ "const", false, false },      { "extension", true, true },
		{ "far", false, false },        { "fastcall", true, false },
		{ "forceinline", false, true }, { "huge", false, false },
		{ "inline", false, true },      { "near", false, false },
		{ "offset", true, false },      { "pascal", true, false },
		{ "pragma", true, false },      { "restrict", true, false },
		{ "segment", true, false },     { "segname", true, false },
		{ "signed", false, false },     { "stdcall", true, false },
		{ "volatile", false, true },
	};
	struct span word = name;

	while (span_starts_with(word, "_"))
		word = span_from(word, 1);
	bool has_leading = word.size < name.size;
	bool has_trailing = span_ends_with(word, "_");

	while (span_ends_with(word, "_"))
		word.size--;
	for (size_t i = 0; word.size && i < ARRAY_SIZE(keywords); i++)
		if (word.data[0] == (uint8_t)keywords[i].word[0] &&
		    span_is(word, keywords[i].word) &&
		    (has_leading || !keywords[i].needs_leading) &&
		    (!has_trailing || keywords[i].takes_trailing))
			return keywords[i].takes_trailing ? "_0" : "_";
	return NULL;
}

static void insert(struct buffer *out, size_t at, struct span text)
{
	size_t moved = out->size - at;

	if (!text.size || !buffer_grow(out, text.size))
		return;
	memmove(out->data + at + text.size, out->data + at, moved);
	memcpy(out->data + at, text.data, text.size);
	out->size += text.size;
}

/* Returns the hash of what it wrote. */
static uint64_t write_legal(struct buffer *out, const struct c_names *names, struct span name)
{
	size_t start = out->size;

	for (quoting_write_identifier(out, name);;) {
		name = buffer_since(out, start);
		uint64_t hash = hash_bytes(name);

		if (!name.size || out->failed)
			return hash;
		uint32_t treatment = map_get(names->reserved, hash);
		const char *suffix = ghidra_suffix(name);

		if (treatment != MAP_ABSENT || ascii_is_digit(name.data[0]) ||
		    could_be_a_macro(name)) {
			if (treatment == SURROUNDED)
				buffer_char(out, '_');
			insert(out, start, span_of("_"));
		} else if (suffix) {
			buffer_text(out, suffix);
		} else {
			return hash;
		}
	}
}

void c_names_write_legal(struct buffer *out, const struct c_names *names, struct span name)
{
	write_legal(out, names, name);
}

void c_names_write_unique(struct buffer *out, struct c_names *names, struct span name,
                          uint32_t position)
{
	size_t start = out->size;

	if (take(names, write_legal(out, names, name)) && name.size)
		return;
	BUFFER_LOCAL(prefix, 16);
	buffer_char(&prefix, '_');
	buffer_uint(&prefix, position);
	buffer_char(&prefix, '_');
	do
		insert(out, start, buffer_since(&prefix, 0));
	while (!out->failed && !take(names, hash_bytes(buffer_since(out, start))));
}

#include "base/keywords.h"

#include <stdlib.h>

static int compare_keyword(const void *name, const void *keyword)
{
	return span_compare(*(const struct span *)name, span_of(*(const char *const *)keyword));
}

bool is_csharp_keyword(struct span name)
{
	static const char *const sorted[] = {
		"abstract",  "as",       "base",     "bool",       "break",     "byte",
		"case",      "catch",    "char",     "checked",    "class",     "const",
		"continue",  "decimal",  "default",  "delegate",   "do",        "double",
		"else",      "enum",     "event",    "explicit",   "extern",    "false",
		"finally",   "fixed",    "float",    "for",        "foreach",   "goto",
		"if",        "implicit", "in",       "int",        "interface", "internal",
		"is",        "lock",     "long",     "namespace",  "new",       "null",
		"object",    "operator", "out",      "override",   "params",    "private",
		"protected", "public",   "readonly", "ref",        "return",    "sbyte",
		"sealed",    "short",    "sizeof",   "stackalloc", "static",    "string",
		"struct",    "switch",   "this",     "throw",      "true",      "try",
		"typeof",    "uint",     "ulong",    "unchecked",  "unsafe",    "ushort",
		"using",     "virtual",  "void",     "volatile",   "while",
	};

	return name.size && name.size <= strlen("stackalloc") && name.data[0] >= 'a' &&
	       bsearch(&name, (const void *)sorted, ARRAY_SIZE(sorted), sizeof(sorted[0]),
	               compare_keyword);
}

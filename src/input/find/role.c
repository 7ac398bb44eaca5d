#include "input/find/role.h"

#include "input/arch.h"
#include "input/path.h"

/* The first match counts. */
static const struct {
	enum role role;
	const char *const *patterns;
} file_roles[] = {
	{ ROLE_METADATA, PATTERNS("global-metadata.dat") },
	{ ROLE_BINARY,
	  PATTERNS("gameassembly.dll", "gameassembly.so", "gameassembly.dylib", "libil2cpp.so") },
	{ ROLE_BINARY,
	  PATTERNS("unityframework", "il2cppuserassemblies.*prx", "*.wasm", "*.wasm.code") },
	{ ROLE_MAYBE_BINARY, PATTERNS("main") },
	{ ROLE_WEB_PACK, PATTERNS("*.data") },
	{ ROLE_ASM_JS, PATTERNS("*.asm.code", "*.asm.js", "*.jsgz") },
	{ ROLE_ENGINE, PATTERNS("unityplayer.*", "libunity.so", "libmain.so", "baselib.dll",
	                        "unitycrashhandler*.exe") },
	{ ROLE_ENGINE, PATTERNS("rtld", "sdk", "subsdk*", "tuanjieplayer.*", "libtuanjie.so") },
	{ ROLE_MONO, PATTERNS("assembly-csharp.dll", "libmono*.so", "libmono*.dylib", "mono.dll",
	                      "mono-2.0-*.dll") },
	{ ROLE_PACKAGE,
	  PATTERNS("*.apk", "*.xapk", "*.apks", "*.apkm", "*.aab", "*.ipa", "*.appx", "*.msix") },
	{ ROLE_ZIP, PATTERNS("*.zip", "*.aar", "*.hap") },
	{ ROLE_RELEASE,
	  PATTERNS("globalgamemanagers", "globalgamemanagers.split0", "data.unity3d", "maindata") },
	{ ROLE_RESOURCES, PATTERNS("*-resources.dat") },
	{ ROLE_SYMBOLS, PATTERNS("*.symbols.json", "*.wasm.symbols") },
	{ ROLE_BURST_MANIFEST, PATTERNS("lib_burst_generated*.txt") },
	{ ROLE_BURST_LIBRARY, PATTERNS("lib_burst_generated*.dll", "lib_burst_generated*.so") },
	{ ROLE_BURST_LIBRARY,
	  PATTERNS("lib_burst_generated*.bundle", "lib_burst_generated*.dylib") },
	{ ROLE_ENGINE, PATTERNS("lib_burst_generated*") },
};

static struct span without_compression(struct span name)
{
	if (path_matches(name, "*.gz", "*.br", "*.unityweb"))
		return span_first(name, span_find_last_byte(name, '.'));
	return name;
}

enum role role_of_file(struct span name)
{
	name = without_compression(name);
	for (size_t i = 0; i < ARRAY_SIZE(file_roles); i++)
		if (path_matches_any(name, file_roles[i].patterns))
			return file_roles[i].role;
	return ROLE_NONE;
}

bool role_is_litter(struct span name)
{
	return path_matches(name, "._*", "__macosx", ".git", ".trash*", "$recycle.bin", "*.dsym",
	                    "streamingassets", "*_backupthisfolder_butdontshipitwithyourgame");
}

bool role_is_layout_folder(struct span name)
{
	return arch_parse(name) != INPUT_ARCH_UNKNOWN ||
	       path_matches(name, "*_data", "data", "il2cpp_data", "managed", "metadata",
	                    "resources", "plugins", "lib", "jni", "jnilibs", "assets", "bin",
	                    "base", "unitydataassetpack", "config.*", "split_*", "contents",
	                    "macos", "frameworks", "unityframework.framework", "exefs", "romfs",
	                    "media", "modules", "tempburstlibs", "*_burstdebuginformation_*");
}

struct span role_game_folder(struct span path)
{
	do
		path = path_parent(path);
	while (path.size && role_is_layout_folder(path_base(path)) && !path_matches(path, "*.apk"));
	return path;
}

bool role_is_module(struct span name)
{
	return path_matches(without_compression(name), "*.wasm", "*.wasm.code");
}

bool role_is_split(struct span name)
{
	return path_matches(name, "base.apk", "base-*.apk", "config.*.apk", "split_*.apk",
	                    "unitydataassetpack*.apk") ||
	       (path_matches(name, "*.apk") && span_find(name, span_of(".config.")) != SIZE_MAX);
}

bool role_is_main_split(struct span name)
{
	return path_matches(name, "base.apk", "base-master.apk", "*arm64_v8a.apk",
	                    "*armeabi_v7a.apk", "*x86.apk", "*x86_64.apk");
}

#include "input/identify/formats.h"

#include "input/path.h"

#define MAGIC(text)                                       \
	{                                                 \
		(const uint8_t *)(text), sizeof(text) - 1 \
	}
#define HOLDER(text)                      \
	{                                 \
		text, ERROR_NO_GAME, true \
	}
#define OTHER(text)                        \
	{                                  \
		text, ERROR_NO_GAME, false \
	}
#define ARCHIVE(name) HOLDER("an archive in " name " format, and only ZIP is read; unpack it first")
#define COMPRESSED(name) "compressed with " name ", which is not read; decompress it first"
#define CONSOLE(name) HOLDER(name ", which is not read; extract the game's files first")
#define SIGNED(platform) \
	HOLDER("a " platform " module in its SELF wrapper; that platform's binaries are not read")
#define AS_TEXT(how)                                                                         \
	{                                                                                    \
		"it was saved as " how " text, which destroys a binary file; copy it again", \
			ERROR_DAMAGED, false                                                 \
	}

/* The first match counts. */
static const struct {
	struct span magic;
	unsigned offset;
	struct format format;
} signatures[] = {
	{ MAGIC("7z\xbc\xaf\x27\x1c"), 0, ARCHIVE("7z") },
	{ MAGIC("Rar!\x1a\x07"), 0, ARCHIVE("RAR") },
	{ MAGIC("\3757zXZ\0"), 0, ARCHIVE("xz") },
	{ MAGIC("\x28\xb5\x2f\xfd"), 0, ARCHIVE("Zstandard") },
	{ MAGIC("1AY&SY"), 4, ARCHIVE("bzip2") },
	{ MAGIC("ustar"), 257, ARCHIVE("tar") },
	{ MAGIC("07070"), 0, ARCHIVE("cpio") },
	{ MAGIC("MSCF\0\0\0\0"), 0, ARCHIVE("Windows cabinet") },
	{ MAGIC("\xd0\xcf\x11\xe0\xa1\xb1"), 0, ARCHIVE("Windows Installer (MSI)") },
	{ MAGIC("MSWIM\0"), 0, ARCHIVE("WIM") },
	{ MAGIC("xar!"), 0, ARCHIVE("macOS installer (xar)") },
	{ MAGIC("AA01"), 0, ARCHIVE("Apple Archive") },
	{ MAGIC("!<arch>\ndebian"), 0, ARCHIVE("Debian package") },
	{ MAGIC("\xed\xab\xee\xdb"), 0, ARCHIVE("RPM") },
	{ MAGIC("hsqs"), 0, ARCHIVE("SquashFS") },
	{ MAGIC("AI\2\0\0\0\0\0"), 8, ARCHIVE("AppImage") },
	{ MAGIC("{\"files\":"), 16, ARCHIVE("Electron (asar)") },
	{ MAGIC("Cr24"), 0, ARCHIVE("Chrome extension (CRX)") },
	{ MAGIC("ANDROID BACKUP\n"), 0, ARCHIVE("Android backup") },
	{ MAGIC("\xbe\0\0\0\0"), 0, ARCHIVE("WeChat (wxapkg)") },
	{ MAGIC("TPKG"), 0, ARCHIVE("Douyin (ttpkg)") },
	{ MAGIC("V1MMWX"),
	  0,
	  { "a package that WeChat's desktop client has encrypted; unpack a plain copy",
	    ERROR_PROTECTED, true } },
	{ MAGIC("PK\7\x08"), 0,
	  HOLDER("the first of a ZIP archive's parts; join them with zip -s 0") },

	{ MAGIC("\x1f\x8b\x08"), 0, OTHER("it has one more layer of gzip; decompress it first") },
	{ MAGIC("\x04\x22\x4d\x18"), 0, HOLDER(COMPRESSED("LZ4")) },
	{ MAGIC("\x02\x21\x4c\x18"), 0, HOLDER(COMPRESSED("LZ4")) },
	{ MAGIC("LZIP\1"), 0, HOLDER(COMPRESSED("lzip")) },
	{ MAGIC("\x89LZO\0"), 0, HOLDER(COMPRESSED("lzop")) },
	{ MAGIC("sNaPpY"), 4, HOLDER(COMPRESSED("Snappy")) },
	{ MAGIC("bvx2"), 0, HOLDER(COMPRESSED("LZFSE")) },
	{ MAGIC("\x5d\0\0"), 0, OTHER(COMPRESSED("LZMA")) },
	{ MAGIC("\x1f\x9d\x90"), 0, OTHER(COMPRESSED("Unix compress")) },
	{ MAGIC("\x78\x01"), 0, OTHER(COMPRESSED("zlib")) },
	{ MAGIC("\x78\x5e"), 0, OTHER(COMPRESSED("zlib")) },
	{ MAGIC("\x78\x9c"), 0, OTHER(COMPRESSED("zlib")) },
	{ MAGIC("\x78\xda"), 0, OTHER(COMPRESSED("zlib")) },

	{ MAGIC("PFS0"), 0, ARCHIVE("NSP") },
	{ MAGIC("HEAD"), 0x100, CONSOLE("a Switch cartridge image (XCI)") },
	{ MAGIC("NCA3"), 0x200, CONSOLE("a Switch content archive (NCA)") },
	{ MAGIC("NCSD"), 0x100, CONSOLE("a Nintendo 3DS image") },
	{ MAGIC("NCCH"), 0x100, CONSOLE("a Nintendo 3DS image") },
	{ MAGIC("\177CNT"), 0, CONSOLE("a PlayStation 4 package") },
	{ MAGIC("\177FIH"), 0, CONSOLE("a PlayStation 5 package") },
	{ MAGIC("\177PKG"), 0, CONSOLE("a PlayStation 3 or Vita package") },
	{ MAGIC("PSAR"), 0, CONSOLE("a PlayStation archive (PSARC)") },
	{ MAGIC("msft-xvd"), 0x200, CONSOLE("an Xbox package (XVC)") },
	{ MAGIC("\x4f\x15\x3d\x1d"), 0, SIGNED("PlayStation 4 or 5") },
	{ MAGIC("\x54\x14\xf5\xee"), 0, SIGNED("PlayStation 5") },
	{ MAGIC("SCE\0"), 0, SIGNED("PlayStation 3 or Vita") },
	{ MAGIC("XEX2"), 0, OTHER("an Xbox 360 program; that platform's binaries are not read") },
	{ MAGIC("NRO0"), 0x10, OTHER("a Switch NRO module, which is not read; name exefs/main") },

	{ MAGIC("\xfa\xb1\x1b\xaf"), 0, HOLDER("big-endian IL2CPP metadata, which is not read") },
	{ MAGIC("MDMP"), 0,
	  OTHER("a Windows minidump, which is not read; save the game's module from it first") },
	{ MAGIC("Microsoft C/C++ "), 0,
	  OTHER("a symbols file for debuggers (PDB); use the binary that the game ships") },
	{ MAGIC("!<arch>\n"), 0,
	  OTHER("a static library; use the binary that it was linked into") },
	{ MAGIC("dex\n0"), 0, OTHER("Android's Java code (DEX); name the whole package") },
	{ MAGIC("UnityFS\0"), 0,
	  OTHER("a Unity asset bundle, which holds no code; name the game") },
	{ MAGIC("UnityWeb\0"), 0,
	  OTHER("a bundle for Unity's Web Player, which ran Mono and not IL2CPP") },
	{ MAGIC("UnityWebData"), 0, HOLDER("a web data pack of a version that is not read") },
	{ MAGIC("TuanjieWebData"), 0, HOLDER("a web data pack of a version that is not read") },

	{ MAGIC("\xff\xfe"), 0,
	  OTHER("UTF-16 text, as PowerShell's > makes of any file; copy it again") },
	/* The magic numbers of metadata and gzip, with each byte above 127 replaced. */
	{ MAGIC("\xef\xbf\xbd\x1b\xef\xbf\xbd"), 0, AS_TEXT("UTF-8") },
	{ MAGIC("\x1f\xef\xbf\xbd\x08"), 0, AS_TEXT("UTF-8") },
	{ MAGIC("\xc2\xaf\x1b\xc2\xb1"), 0, AS_TEXT("UTF-8") },
	{ MAGIC("\x1f\xc2\x8b\x08"), 0, AS_TEXT("UTF-8") },
};

static const struct {
	const char *const *patterns;
	struct format format;
} suffixes[] = {
	{ PATTERNS("*.iso", "*.dmg"),
	  HOLDER("a disk image, which is not read; mount or unpack it first") },
	{ PATTERNS("*.nca", "*.ncz"), CONSOLE("a Switch content archive (NCA)") },
	{ PATTERNS("*.eappx", "*.emsix", "*.eappxbundle", "*.emsixbundle"),
	  CONSOLE("a protected Microsoft Store package") },
};

const struct format *format_of_head(struct span head)
{
	for (size_t i = 0; i < ARRAY_SIZE(signatures); i++) {
		struct span magic = signatures[i].magic;

		if (span_equal(span_first(span_from(head, signatures[i].offset), magic.size),
		               magic))
			return &signatures[i].format;
	}
	return NULL;
}

const struct format *format_of_name(struct span path)
{
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (path_matches_any(path, suffixes[i].patterns))
			return &suffixes[i].format;
	return NULL;
}

decoder_sources += files(
  'binary.c',
  'eh_frame.c',
  'functions.c',
  'packing.c',
  'pages.c',
  'segments.c',
  'strings.c',
  'symbols.c',
  'elf/dump.c',
  'elf/dynamic.c',
  'elf/elf.c',
  'elf/headers.c',
  'elf/load_address.c',
  'elf/nso.c',
  'elf/relocations.c',
  'macho/fixups.c',
  'macho/macho.c',
  'macho/symbols.c',
  'pe/pe.c',
  'pe/tables.c',
  'wasm/functions.c',
  'wasm/linkage.c',
  'wasm/memory.c',
  'wasm/signatures.c',
  'wasm/table.c',
  'wasm/wasm.c',
)
subdir('unwind')

lz4 = dependency('liblz4', required: get_option('lz4'))
decoder_dependencies += lz4
config.set('HAVE_LZ4', lz4.found())

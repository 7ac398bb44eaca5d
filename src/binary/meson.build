decoder_sources += files(
  'binary.c',
  'eh_frame.c',
  'elf.c',
  'elf_dump.c',
  'elf_dynamic.c',
  'elf_headers.c',
  'elf_relocations.c',
  'functions.c',
  'load_address.c',
  'macho.c',
  'macho_fixups.c',
  'macho_symbols.c',
  'nso.c',
  'packing.c',
  'pages.c',
  'pe.c',
  'pe_tables.c',
  'segments.c',
  'wasm.c',
  'wasm_functions.c',
  'wasm_memory.c',
  'wasm_signatures.c',
  'wasm_table.c',
)
subdir('unwind')

lz4 = dependency('liblz4', required: get_option('lz4'))
decoder_dependencies += lz4
config.set('HAVE_LZ4', lz4.found())

decoder_sources += files(
  'arch.c',
  'blob.c',
  'deferred_files.c',
  'inputs.c',
  'mapping.c',
  'path.c',
  'source.c',
  'choose/candidates.c',
  'choose/choice.c',
  'choose/refusal.c',
  'choose/rivals.c',
  'codec/stream.c',
  'container/package.c',
  'container/parts.c',
  'container/region.c',
  'container/webpack.c',
  'find/catalog.c',
  'find/entry.c',
  'find/extras.c',
  'find/folder.c',
  'find/member_path.c',
  'find/role.c',
  'find/search.c',
  'identify/formats.c',
  'identify/sniff.c',
  'identify/wasm_sections.c',
)

libzip = dependency('libzip', version: '>= 1.0', required: get_option('libzip'))
decoder_sources += files(libzip.found() ? 'container/archive.c' : 'container/archive_absent.c')
config.set('HAVE_LIBZIP', libzip.found())

inflate = dependency('libisal', required: get_option('isal'))
if inflate.found()
  decoder_sources += files('codec/decoder_isal.c')
else
  inflate = dependency('zlib', version: '>= 1.2.9', required: get_option('zlib'))
  if inflate.found()
    decoder_sources += files('codec/decoder_zlib.c')
  endif
endif
config.set('HAVE_INFLATE', inflate.found())

brotli = dependency('libbrotlidec', required: get_option('brotli'))
if brotli.found()
  decoder_sources += files('codec/decoder_brotli.c')
endif
config.set('HAVE_BROTLI', brotli.found())

decoder_dependencies += [libzip, inflate, brotli]

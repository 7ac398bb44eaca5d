decoder_sources += files(
  'arch.c',
  'blob.c',
  'catalog.c',
  'choice.c',
  'entry.c',
  'extras.c',
  'folder.c',
  'formats.c',
  'inputs.c',
  'mapping.c',
  'member_path.c',
  'module.c',
  'package.c',
  'parts.c',
  'path.c',
  'refusal.c',
  'region.c',
  'rivals.c',
  'role.c',
  'search.c',
  'shelf.c',
  'shortlist.c',
  'sniff.c',
  'source.c',
  'stream.c',
  'webpack.c',
)

libzip = dependency('libzip', version: '>= 1.0', required: get_option('libzip'))
decoder_sources += files(libzip.found() ? 'archive.c' : 'archive_absent.c')
config.set('HAVE_LIBZIP', libzip.found())

inflate = dependency('libisal', required: get_option('isal'))
if inflate.found()
  decoder_sources += files('decoder_isal.c')
else
  inflate = dependency('zlib', version: '>= 1.2.9', required: get_option('zlib'))
  if inflate.found()
    decoder_sources += files('decoder_zlib.c')
  endif
endif
config.set('HAVE_INFLATE', inflate.found())

brotli = dependency('libbrotlidec', required: get_option('brotli'))
if brotli.found()
  decoder_sources += files('decoder_brotli.c')
endif
config.set('HAVE_BROTLI', brotli.found())

decoder_dependencies += [libzip, inflate, brotli]

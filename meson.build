project(
  'il2cppfs',
  'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>= 0.56.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wmissing-prototypes',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-DVERIFY_ANALYSIS', language: 'c')
endif

subdir('src')
subdir('fs')
executable(
  'il2cppfs',
  program_sources,
  c_args: tree_arguments,
  dependencies: program_dependencies,
  install: true,
)
subdir('packaging')
subdir('test')

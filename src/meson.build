# The decoder: everything but FUSE. Each layer adds its sources, libraries and HAVE_ flags.
decoder_sources = []
decoder_dependencies = [dependency('threads')]
config = configuration_data()
config.set_quoted('IL2CPPFS_VERSION', meson.project_version())

subdir('base')
subdir('input')
subdir('metadata')
subdir('binary')
subdir('game')
subdir('code')
subdir('text')
subdir('export')

configure_file(output: 'config.h', configuration: config)
decoder_includes = include_directories('.')
decoder = declare_dependency(
  link_with: static_library(
    'decoder',
    decoder_sources,
    dependencies: decoder_dependencies,
    include_directories: decoder_includes,
  ),
  dependencies: decoder_dependencies,
  include_directories: decoder_includes,
)

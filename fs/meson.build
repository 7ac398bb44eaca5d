# Callbacks have fixed signatures, and few need every argument.
tree_arguments = cc.get_supported_arguments('-Wno-unused-parameter')
tree_includes = include_directories('.')

# The tree, and the forms of the command that need no FUSE.
tree = declare_dependency(
  link_with: static_library(
    'tree',
    'command/check.c',
    'command/extract.c',
    'command/keys.c',
    'command/options.c',
    'command/output.c',
    'command/output_budget.c',
    'command/partial.c',
    'command/print.c',
    'command/progress.c',
    'command/symbolicate.c',
    'tree/branch.c',
    'tree/content.c',
    'tree/node.c',
    'tree/path.c',
    'tree/render_status.c',
    'tree/stream.c',
    'tree/walk.c',
    'tree/shapes/assemblies.c',
  'tree/shapes/documents.c',
    'tree/shapes/finders.c',
    'tree/shapes/images.c',
    'tree/shapes/lines.c',
    'tree/shapes/literals.c',
    'tree/shapes/members.c',
    'tree/shapes/owners.c',
    'tree/shapes/resources.c',
    'tree/shapes/root.c',
    'tree/shapes/xrefs.c',
    c_args: tree_arguments,
    dependencies: decoder,
  ),
  dependencies: decoder,
  include_directories: tree_includes,
)

# The rest of the program, which is linked at the top of the build folder.
program_sources = files(
  'main.c',
  'mount/adapter.c',
  'mount/detach.c',
  'mount/greeting.c',
  'mount/inodes.c',
  'mount/listing.c',
  'mount/mount.c',
  'mount/point.c',
  'mount/pool.c',
  'mount/requests.c',
  'mount/server.c',
  'mount/stderr_capture.c',
  'mount/waiting.c',
  'mount/documents/chunks.c',
  'mount/documents/documents.c',
  'mount/documents/export_views.c',
  'mount/documents/handover.c',
  'mount/prefetch/listing_invalidation.c',
  'mount/prefetch/lookahead.c',
  'mount/prefetch/push.c',
  'mount/prefetch/readers.c',
)
program_dependencies = [tree, dependency('fuse3', version: '>= 3.10')]

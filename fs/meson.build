# Callbacks have fixed signatures, and few need every argument.
tree_arguments = cc.get_supported_arguments('-Wno-unused-parameter')
tree_includes = include_directories('.')

# The tree, and the forms of the command that need no FUSE.
tree = declare_dependency(
  link_with: static_library(
    'tree',
    'command/allowance.c',
    'command/check.c',
    'command/extract.c',
    'command/keys.c',
    'command/options.c',
    'command/output.c',
    'command/partial.c',
    'command/print.c',
    'command/progress.c',
    'tree/branch.c',
    'tree/content.c',
    'tree/node.c',
    'tree/owners.c',
    'tree/path.c',
    'tree/shape_documents.c',
    'tree/shape_finders.c',
    'tree/shape_images.c',
    'tree/shape_literals.c',
    'tree/shape_members.c',
    'tree/shape_resources.c',
    'tree/shape_root.c',
    'tree/stream.c',
    'tree/verdict.c',
    'tree/walk.c',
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
  'mount/chunks.c',
  'mount/complaint.c',
  'mount/detach.c',
  'mount/documents.c',
  'mount/greeting.c',
  'mount/inodes.c',
  'mount/leases.c',
  'mount/listing.c',
  'mount/mount.c',
  'mount/point.c',
  'mount/pool.c',
  'mount/push.c',
  'mount/readers.c',
  'mount/relist.c',
  'mount/requests.c',
  'mount/server.c',
  'mount/waiting.c',
)
program_dependencies = [tree, dependency('fuse3', version: '>= 3.10')]

decoder_sources += files(
  'dumper/dump.c',
  'dumper/dump_attributes.c',
  'dumper/dump_instances.c',
  'dumper/dump_lines.c',
  'dumper/dump_members.c',
  'dumper/labels.c',
  'dumper/quoting.c',
  'dumper/walk.c',
  'export.c',
)

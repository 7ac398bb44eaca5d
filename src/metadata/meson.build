decoder_sources += files(
  'blob.c',
  'columns.c',
  'header.c',
  'members.c',
  'metadata.c',
  'overlap.c',
  'parameters.c',
  'plausibility.c',
  'schema.c',
  'sections.c',
  'version.c',
)

decoder_sources += files(
  'blob.c',
  'columns.c',
  'header.c',
  'layout.c',
  'members.c',
  'metadata.c',
  'overlap.c',
  'parameters.c',
  'plausibility.c',
  'sections.c',
  'version.c',
)

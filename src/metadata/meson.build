decoder_sources += files(
  'blob.c',
  'columns.c',
  'header.c',
  'layout.c',
  'members.c',
  'metadata.c',
  'parameters.c',
  'plausibility.c',
  'version.c',
)

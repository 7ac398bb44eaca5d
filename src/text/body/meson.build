decoder_sources += files(
  'body.c',
  'expressions.c',
  'members.c',
  'names.c',
  'raw.c',
  'statements.c',
  'types.c',
)

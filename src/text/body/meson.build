decoder_sources += files(
  'body.c',
  'expressions.c',
  'members.c',
  'statements.c',
  'types.c',
)

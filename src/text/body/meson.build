decoder_sources += files(
  'body.c',
  'constructors.c',
  'creations.c',
  'expressions.c',
  'extensions.c',
  'initialisers.c',
  'lambdas.c',
  'members.c',
  'names.c',
  'raw.c',
  'statements.c',
  'types.c',
)

decoder_sources += files(
  'ballots.c',
  'icall_caches.c',
  'icalls.c',
  'maths.c',
  'offsets.c',
  'survey.c',
  'throwers.c',
)

decoder_sources += files(
  'frame_program.c',
  'itanium.c',
  'msvc.c',
  'msvc_compressed.c',
  'msvc_plain.c',
  'unwind.c',
)

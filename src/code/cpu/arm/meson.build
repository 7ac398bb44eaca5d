decoder_sources += files(
  'bit_fields.c',
  'decode_arm.c',
  'decode_thumb.c',
  'decode_thumb_wide.c',
  'instruction.c',
  'integer.c',
  'memory.c',
  'multiply.c',
  'vector/lanes.c',
  'vector/neon_arithmetic.c',
  'vector/neon_moves.c',
  'vector/vfp.c',
)
